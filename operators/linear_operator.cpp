#include "operators/linear_operator.hpp"

#include <bit>

namespace ql {
namespace {

void add_to_tally(const LinearOperator& matrix, FieldView in, const Fused& blas, int times) {
  if (matrix.tally == nullptr) return;
  const int applications = times * (in.shape().sources - std::popcount(blas.converged));
  const Kernel kernel = std::visit([](const auto& own) { return own.kernel; }, matrix.kind);
  matrix.tally->applications += applications;
  matrix.tally->flops += matrix.dirac.cost(kernel, in.shape()).flops * applications *
                         static_cast<double>(volume(matrix.dirac.lattice().geometry().global)) /
                         (matrix.sites() == Sites::all ? 1 : 2);
}

}  // namespace

Sums LinearOperator::apply(FieldSpan out, FieldView in, const Fused& blas) const {
  add_to_tally(*this, in, blas, 1);
  return std::visit([&](const auto& own) { return own.apply(dirac, out, in, dagger, blas); }, kind);
}

Sums LinearOperator::apply_square(FieldSpan out, FieldView in, double shift, const Fused& blas) const {
  add_to_tally(*this, in, blas, 2);
  return dirac.skew_parts()->skew_squared(out, in, std::get<HoppingOperator>(kind).factor, shift, blas);
}

ShiftedSquare parity_normal(const LinearOperator& like) {
  const SkewParts* const parts = like.dirac.skew_parts();
  if (parts == nullptr) refuse_parity_normal();
  return {like.hopping(1), parts->diagonal() * parts->diagonal()};
}

}  // namespace ql
