// Sums over the lattice: kernels add to them lane by lane, and one reduction joins threads and ranks.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "kernels/abi/blas.hpp"
#include "lattice/field/field.hpp"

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
  void clear_on_cpu();
  void clear_on_device();
  void fetch_from_device() const;
  std::size_t size() const { return stride_ * copies_; }
  std::vector<double> rounded_totals() const;
  std::vector<double> exact_totals() const;

  FieldView like_;
  int count_;
  bool exact_;
  /// Of the sums: one for each part, for each of a device's groups of threads, or if exact for each vector.
  std::int64_t copies_;
  std::int64_t stride_;
  double* space_ = nullptr;
  double* on_device_ = nullptr;
};

}  // namespace ql
