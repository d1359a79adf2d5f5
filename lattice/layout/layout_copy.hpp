// Running a layout kernel, which needs its field in the CPU's memory.
#pragma once

#include <vector>

#include "kernels/abi/layout.hpp"
#include "lattice/field/field.hpp"
#include "lattice/geometry/phases.hpp"

namespace ql {

enum class FieldUse { read, written };

/// Runs a layout kernel on all the sites of a field, with the field's address in args.*address. If the back end
/// has memory of its own, the kernel works on a copy. Returns false if the kernel has met a number that is not
/// finite.
template <class Arguments>
bool copy_on_cpu(FieldView field, FieldUse use, abi::SiteKernel<Arguments> kernel, Arguments args,
                 void* Arguments::* address) {
  const abi::Memory& memory = *field.lattice().backend().memory;
  auto* const data = const_cast<std::byte*>(field.data());
  std::vector<std::byte> staged(memory.device != nullptr && data != nullptr ? field.bytes() : 0);
  if (!staged.empty()) {
    memory.copy(staged.data(), data, staged.size());
    memory.fence();
  }
  bool not_finite = false;
  args.*address = staged.empty() ? data : staged.data();
  args.not_finite = &not_finite;
  abi::SiteMap map = field.lattice().site_maps(field.shape().precision).on_cpu(field.shape().sites);
  map.has_pairs = field.width() == 2;
  for_each_range(field, [&](int, Range vectors) { kernel(args, map, {}, vectors); });
  if (!staged.empty() && use == FieldUse::written) memory.copy(data, staged.data(), staged.size());
  return !not_finite;
}

}  // namespace ql
