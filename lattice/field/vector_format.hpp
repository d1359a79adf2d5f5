// How the CPU reads and writes single complex vectors, such as the partial sums that a kernel leaves.
#pragma once

#include <complex>
#include <cstddef>

#include "arch/backends.hpp"

namespace ql {

/// Calls f(double{}) for 64 bits, and f(float{}) otherwise.
template <class F>
decltype(auto) with_real_type(Precision precision, const F& f) {
  return precision == Precision::f64 ? f(double{}) : f(float{});
}

/// How a back end stores one complex vector.
struct VectorFormat {
  VectorFormat(const abi::Backend& backend, Precision precision)
      : lanes(backend.lanes[index_of(precision)]),
        lane_step(backend.interleaved ? 2 : 1),
        part_step(backend.interleaved ? 1 : lanes) {}

  std::ptrdiff_t reals() const { return 2 * lanes; }

  int lanes;
  std::ptrdiff_t lane_step, part_step;
};

/// The numbers that one lane holds in a run of consecutive complex vectors.
template <class Real>
class LaneValues {
 public:
  LaneValues(Real* vectors, const VectorFormat& format, int lane)
      : first_(vectors + lane * format.lane_step), step_(format.reals()), part_step_(format.part_step) {}

  std::complex<double> operator[](int k) const { return {first_[k * step_], first_[k * step_ + part_step_]}; }

  void set(int k, std::complex<double> value) const {
    first_[k * step_] = static_cast<Real>(value.real());
    first_[k * step_ + part_step_] = static_cast<Real>(value.imag());
  }

 private:
  Real* first_;
  std::ptrdiff_t step_, part_step_;
};

}  // namespace ql
