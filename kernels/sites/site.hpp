// One site of a field: its coordinates, its numbers, its random numbers and its share of a reduction.
#pragma once

#include <Random123/philox.h>

#include "kernels/sites/coordinates.hpp"
#include "kernels/sites/number.hpp"

namespace ql::kernels {
namespace {

constexpr int time_axis = abi::axes - 1;

/// One lane of consecutive complex vectors. Real is a const type if the numbers are only read.
template <class Real>
struct LaneNumbers {
  Real* first;
  std::ptrdiff_t step, imaginary;
  /// How far a number with an odd index lies before its usual place, if it is beside the one before it.
  std::ptrdiff_t odd_shift = 0;

  QL_INLINE Number operator[](int k) const { return {at(k)[0], at(k)[imaginary]}; }
  QL_INLINE void set(int k, Number value) const {
    at(k)[0] = static_cast<Real>(value.re);
    at(k)[imaginary] = static_cast<Real>(value.im);
  }
  QL_INLINE Real* at(int k) const { return first + k * step - (k & 1) * odd_shift; }
};

class Site {
 public:
  QL_INLINE Site(const abi::SiteMap& map, std::int64_t vector, int lane, const abi::Sums* sums = nullptr)
      : map_(map), vector_(vector), lane_(lane), sums_(sums) {}

  QL_INLINE std::int64_t vector() const { return vector_; }
  QL_INLINE int lanes() const { return map_.lanes; }
  QL_INLINE int lane() const { return lane_; }
  /// The same lane of the vector that follows, for prefetching.
  QL_INLINE Site next() const { return {map_, vector_ + 1, lane_}; }

  QL_INLINE int local(int axis) const { return local_coordinate(map_, vector_, lane_, axis); }
  QL_INLINE int global(int axis) const { return map_.origin[axis] + local(axis); }
  QL_INLINE int extent(int axis) const { return map_.global[axis]; }
  /// These two count the time slices to the first and to the last on which quarks live. On a boundary, one of
  /// them is -1.
  QL_INLINE int after_first_inner() const { return global(time_axis) - map_.first_inner_slice; }
  QL_INLINE int before_last_inner() const { return map_.far_slice - 1 - global(time_axis); }
  QL_INLINE bool is_inner() const { return after_first_inner() >= 0 && before_last_inner() >= 0; }
  /// Whether a boundary in time fixes the link U_mu of this site.
  QL_INLINE bool is_fixed(int mu) const {
    return mu == time_axis ? before_last_inner() < 0 : map_.starts_sf && after_first_inner() < 0;
  }
  QL_INLINE double staggered_sign(const abi::StaggeredSigns& signs, int mu) const {
    int sum = 0;
    for (int nu = 0; signs.counted_axes[mu] >> nu != 0; ++nu)
      if ((signs.counted_axes[mu] >> nu & 1) != 0) sum += global(nu);
    return sum % 2 == 0 ? 1 : -1;
  }
  /// The lexical index in the whole lattice, with x fastest.
  QL_INLINE std::int64_t global_index() const {
    std::int64_t index = 0;
    QL_UNROLL for (int axis = abi::axes - 1; axis >= 0; --axis) index = index * extent(axis) + global(axis);
    return index;
  }

  /// This site's numbers, from number `first` on, in a field that has `numbers` of them at each site.
  template <class Real = double>
  QL_INLINE LaneNumbers<Real> in(void* field, std::int64_t numbers, std::int64_t first = 0) const {
    return lane_of(static_cast<Real*>(field) + (vector_ * numbers + first) * 2 * map_.lanes);
  }
  QL_INLINE LaneNumbers<const double> in(const void* field, std::int64_t numbers) const {
    return lane_of(static_cast<const double*>(field) + vector_ * numbers * 2 * map_.lanes);
  }

  QL_INLINE void add(int sum, Number term) const { own_sums().set(sum, own_sums()[sum] + term); }
  /// Keeps the largest value that has been reported for a finding. A NaN is ignored.
  QL_INLINE void keep_largest(int finding, double value) const {
    const LaneNumbers<double> kept = own_sums();
    double& largest = kept.first[finding / 2 * kept.step + finding % 2 * kept.imaginary];
    if (value > largest) largest = value;
  }

 private:
  template <class Real>
  QL_INLINE LaneNumbers<Real> lane_of(Real* vectors) const {
    if (sizeof(Real) == sizeof(float) && map_.has_pairs)
      return {vectors + 4 * lane_, 2 * map_.lanes, 1, 2 * map_.lanes - 2};
    return {vectors + (map_.interleaved ? 2 * lane_ : lane_), 2 * map_.lanes,
            map_.interleaved ? 1 : map_.lanes};
  }

  QL_INLINE LaneNumbers<double> own_sums() const {
    LaneNumbers<double> sums = lane_of(sums_->first + vector_ * sums_->place_stride);
    sums.step = sums_->sum_stride;
    return sums;
  }

  const abi::SiteMap& map_;
  std::int64_t vector_;
  int lane_;
  const abi::Sums* sums_;
};

/// One of a site's independent streams, from the counter-based generator Philox.
class SiteRandom {
 public:
  QL_INLINE SiteRandom(const abi::RandomStream& random, std::uint64_t global_site,
                       std::uint64_t later_stream = 0)
      : key_{{random.seed, random.use}}, counter_{{global_site, random.stream + later_stream, 0, 0}} {}

  /// Draws a number uniformly from (0, 1].
  QL_DEVICE double uniform() {
    if (drawn_ == words_per_block) {
      words_ = philox4x64(counter_, key_);
      ++counter_.v[2];
      drawn_ = 0;
    }
    return static_cast<double>((words_.v[drawn_++] >> 11) + 1) * 0x1p-53;
  }

  /// Draws a complex number z with weight exp(-|z|^2).
  QL_DEVICE Number gaussian() {
    const double radius = sqrt(-log(uniform()));
    return polar(radius, two_pi * uniform());
  }

 private:
  static constexpr int words_per_block = 4;

  philox4x64_key_t key_;
  philox4x64_ctr_t counter_, words_{};
  int drawn_ = words_per_block;
};

}  // namespace
}  // namespace ql::kernels
