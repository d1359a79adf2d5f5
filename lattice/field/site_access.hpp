// Access to a field from the CPU, site by site. It serves conversions, random numbers and other work that has
// no kernel.
#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "lattice/field/field.hpp"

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

struct Site {
  Coord x;              ///< The coordinates within this rank's block.
  std::int64_t vector;  ///< Counted from the start of the field.
  int lane;
  int part;      ///< The number of the thread that visits the site.
  Coord next{};  ///< The same lane's site in the vector that follows, for prefetching.
};

/// Calls `work` in parallel on every site of a field.
template <class Work>
void for_each_site(FieldView field, const Work& work) {
  const Tiling& tiling = field.tiling();
  const Sites sites = field.shape().sites;
  for_each_range(field, [&](int part, Range vectors) {
    std::vector<Coord> next(tiling.live_lanes());
    for (std::int64_t vector = vectors.begin - 1; vector < vectors.end && vectors.begin < vectors.end;
         ++vector) {
      const std::int64_t following = std::min(vector + 1, vectors.end - 1);
      const bool second_half = following >= tiling.vectors();
      const Sites parity = sites == Sites::all ? parities[second_half ? 1 : 0] : sites;
      const Coord first = tiling.first_site(parity, second_half ? following - tiling.vectors() : following);
      for (int lane = 0; lane < tiling.live_lanes(); ++lane) {
        const Coord x = std::exchange(next[lane], tiling.lane_site(first, lane));
        if (vector >= vectors.begin) work(Site{x, vector, lane, part, next[lane]});
      }
    }
  });
}

/// Lets CPU code read and write a field. Real is const for read-only access. If the back end has memory of its
/// own, this object holds a copy, which its destructor writes back unless the access is read-only.
template <class Real>
class CpuAccess {
  static constexpr bool writes = !std::is_const_v<Real>;

 public:
  explicit CpuAccess(std::conditional_t<writes, FieldSpan, FieldView> field)
      : field_(field),
        format_(field.lattice().backend(), field.shape().precision),
        source_reals_(format_.reals() * field.shape().depth * field.shape().components),
        last_vector_(field.vectors() - 1),
        data_(reinterpret_cast<Real*>(field.data())) {
    ensure(8 * sizeof(Real) == bits(field.shape().precision), "a field is accessed in its own precision");
    if (memory().device == nullptr) return;
    staging_.resize(field.bytes() / sizeof(Real));
    memory().copy(staging_.data(), field.data(), field.bytes());
    memory().fence();
    data_ = staging_.data();
  }
  CpuAccess(const CpuAccess&) = delete;
  CpuAccess& operator=(const CpuAccess&) = delete;
  ~CpuAccess() {
    if constexpr (writes)
      if (!staging_.empty()) memory().copy(field_.data(), staging_.data(), field_.bytes());
  }

  /// One source's numbers at a site, in the order [s][component], beginning at slice `s`.
  LaneValues<Real> operator()(const Site& site, int source = 0, int s = 0) const {
    return {data_ + (site.vector * field_.shape().sources + source) * source_reals_ +
                s * field_.shape().components * format_.reals(),
            format_, site.lane};
  }

  /// Prefetches one lane's share of the next vector. Otherwise its first lane would wait for the whole vector.
  // Unless it is inlined, GCC drops a call that only prefetches.
  [[gnu::always_inline]] void prefetch_next(const Site& site, int source = 0) const {
    const std::ptrdiff_t share = source_reals_ / format_.lanes;
    const std::int64_t vector = std::min(site.vector + 1, last_vector_);
    const Real* const first =
        data_ + (vector * field_.shape().sources + source) * source_reals_ + site.lane * share;
    constexpr std::ptrdiff_t per_line = 64 / sizeof(Real);
    for (std::ptrdiff_t k = 0; k < share + per_line - 1; k += per_line)
      __builtin_prefetch(first + std::min(k, share - 1));
  }

 private:
  const abi::Memory& memory() const { return *field_.lattice().backend().memory; }

  std::conditional_t<writes, FieldSpan, FieldView> field_;
  VectorFormat format_;
  std::ptrdiff_t source_reals_;
  std::int64_t last_vector_;
  Real* data_;
  std::vector<std::remove_const_t<Real>> staging_;
};

}  // namespace ql
