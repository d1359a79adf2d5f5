// Sums over the time slices of a field, and the scaling of each slice by its own factor.
#pragma once

#include <vector>

#include "lattice/blas/fused_blas.hpp"

namespace ql {

/// One number for each source, time slice of the whole lattice, and s.
class SliceTable {
 public:
  /// All entries start at zero.
  explicit SliceTable(FieldView like)
      : times_(like.lattice().geometry().global[time_axis]),
        ls_(like.shape().ls),
        values_(static_cast<std::size_t>(like.shape().sources) * times_ * ls_) {}

  int times() const { return times_; }
  int ls() const { return ls_; }
  /// t and s may lie one step outside their ranges, and then wrap around periodically.
  double& operator()(int source, int t, int s = 0) { return values_[index(source, t, s)]; }
  double operator()(int source, int t, int s = 0) const { return values_[index(source, t, s)]; }
  std::span<double> values() { return values_; }
  std::span<const double> values() const { return values_; }
  std::span<double> of_source(int source) { return values().subspan(index(source, 0, 0), index(1, 0, 0)); }

 private:
  std::size_t index(int source, int t, int s) const {
    return (static_cast<std::size_t>(source) * times_ + (t + times_) % times_) * ls_ + (s + ls_) % ls_;
  }

  int times_, ls_;
  std::vector<double> values_;
};

/// Adds up by time slice the real parts of an exact reduction, which has a sum for each block of `field`.
/// Collective.
SliceTable slice_sums(const Reduction& terms, FieldView field);
/// Re a^dagger b on each slice of two 64-bit fields. Collective.
SliceTable slice_products(FieldView a, FieldView b);
inline SliceTable slice_squares(FieldView field) { return slice_products(field, field); }

/// Multiplies each slice of a 64-bit field by its factor. Collective.
void scale_slices(FieldSpan field, const SliceTable& factors);

}  // namespace ql
