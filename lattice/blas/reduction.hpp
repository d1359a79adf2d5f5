// Sums over the lattice: kernels add to them lane by lane, and one reduction joins threads and ranks.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "kernels/abi/blas.hpp"
#include "lattice/field/field.hpp"

namespace ql {

/// The threads' sums are added in a fixed order, so the same numbers of ranks and threads give the same result,
/// bit for bit. On a reproducible lattice every site's term is kept and added exactly, so the result does not
/// depend on those numbers either.
class Reduction {
 public:
  enum class Exact { if_reproducible, always };

  /// Starts `count` complex sums over the sites of a field shaped as `like`. Collective.
  Reduction(FieldView like, int count, Exact exact = Exact::if_reproducible);

  abi::Sums sums(int part) const;
  /// Adds up the partial sums of all threads and ranks. Collective.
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
  /// The number of copies of the sums. There is one for each CPU thread or each group of GPU threads, or one
  /// for each vector if the sums are exact.
  std::int64_t copies_;
  std::int64_t stride_;
  double* space_ = nullptr;
  double* on_device_ = nullptr;
};

}  // namespace ql
