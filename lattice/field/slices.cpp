#include "lattice/field/slices.hpp"

#include <numeric>

#include "lattice/geometry/slice_lists.hpp"

namespace ql {

Slices::Slices(Lattice& lattice, Precision precision) : lattice_(lattice), precision_(precision) {
  std::vector<std::int32_t> vectors(lattice.tiling(precision).vectors(Sites::all));
  std::iota(vectors.begin(), vectors.end(), 0);
  list(vectors);
}

Slices::Slices(Lattice& lattice, Precision precision, const StencilTable& table)
    : lattice_(lattice), precision_(precision) {
  list(std::span(table.vectors).first(table.parts.back().boundary.end));
}

void Slices::list(std::span<const std::int32_t> vectors) {
  const SliceLists lists(lattice_.geometry(), lattice_.tiling(precision_), vectors);
  items_ = lattice_.copy_of(std::span(lists.items));
  per_slice_ = lists.per_slice;
  share_vectors_ = lists.share_vectors;
}

abi::Slice Slices::operator[](int time) const {
  return {items_.as<std::int32_t>() + time * per_slice_, lattice_.site_maps(precision_).on_backend(Sites::all),
          time, share_vectors_};
}

void Slices::for_each_range(int time, FunctionRef<void(const abi::Slice&, int, Range)> work) const {
  const abi::Slice slice = (*this)[time];
  lattice_.team().for_each_part([&](int part) { work(slice, part, lattice_.team().share(per_slice_, part)); });
}

}  // namespace ql
