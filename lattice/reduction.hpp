// Sums over the lattice: kernels add to them lane by lane, and one reduction joins threads and ranks.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "kernels/abi/algebra.hpp"
#include "lattice/field.hpp"

namespace ql {

/// Parts are added in a fixed order, so the same ranks and threads give the same bits. On a reproducible
/// lattice every site's term is kept and added exactly, so any ranks and threads do.
class Reduction {
 public:
  enum class Exact { if_reproducible, always };

  /// `count` complex sums over the sites of a field like this one. Collective.
  Reduction(FieldView like, int count, Exact exact = Exact::if_reproducible);

  abi::Sums sums(int part) const;
  /// Collective.
  std::vector<std::complex<double>> finish() const;

 private:
  std::vector<double> rounded_totals() const;
  std::vector<double> exact_totals() const;

  FieldView like_;
  int count_;
  bool exact_;
  std::int64_t stride_;  ///< Between the sums of two parts, or if exact of two vectors.
  double* space_ = nullptr;
};

}  // namespace ql
