// The time slices of this rank's block, as kernels take them.
#pragma once

#include "kernels/abi/measure.hpp"
#include "lattice/field/field.hpp"

namespace ql {

class Slices {
 public:
  /// The slices of the vectors of a field on all sites. Collective.
  Slices(Lattice& lattice, Precision precision);
  /// The slices of the steps of a stencil on all sites. Collective.
  Slices(Lattice& lattice, Precision precision, const StencilTable& table);

  int count() const { return lattice_.geometry().local[time_axis]; }
  std::int64_t items_per_slice() const { return per_slice_; }
  bool share_vectors() const { return share_vectors_; }

  /// The slice at this local time.
  abi::Slice operator[](int time) const;
  /// Calls `work` in parallel on each thread's share of that slice.
  void for_each_range(int time, FunctionRef<void(const abi::Slice& slice, int part, Range items)> work) const;

 private:
  void list(std::span<const std::int32_t> vectors);

  Lattice& lattice_;
  Precision precision_;
  Buffer items_;
  std::int64_t per_slice_ = 0;
  bool share_vectors_ = false;
};

}  // namespace ql
