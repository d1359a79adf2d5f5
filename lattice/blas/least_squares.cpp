#include "lattice/blas/least_squares.hpp"

#include <cmath>

#include "lattice/blas/fused_blas.hpp"

namespace ql {

Fit least_squares(FieldSpan target, const std::vector<FieldSpan>& terms) {
  // Modified Gram-Schmidt, with the target last. shares[i][j] is the multiple of orthogonalised field i that
  // was subtracted from field j.
  std::vector<FieldSpan> fields = terms;
  fields.push_back(target);
  const std::size_t count = terms.size();
  const double target_norm2 = norm2(target)[0];
  Fit fit;
  for (const FieldSpan& term : terms) fit.sizes.push_back(std::sqrt(norm2(term)[0] / target_norm2));
  std::vector shares(fields.size(), std::vector<double>(fields.size()));
  for (std::size_t i = 0; i < count; ++i) {
    const double left = norm2(fields[i])[0];
    if (left <= 1e-20 * fit.sizes[i] * fit.sizes[i] * target_norm2) continue;
    for (std::size_t j = i + 1; j <= count; ++j) {
      shares[i][j] = FusedBlas().dot(fields[i], fields[j]).run().real(0)[0] / left;
      FusedBlas().set(fields[j], {{1.0, fields[j]}, {-shares[i][j], fields[i]}}).run();
    }
  }
  fit.remainder = std::sqrt(norm2(target)[0] / target_norm2);
  fit.factors.resize(count);
  for (std::size_t i = count; i-- > 0;) {
    fit.factors[i] = shares[i][count];
    for (std::size_t j = i + 1; j < count; ++j) fit.factors[i] -= shares[i][j] * fit.factors[j];
  }
  return fit;
}

}  // namespace ql
