// Copies between an application's arrays and the fields of a back end.
//
// A back end's kernels take arrays that are in its own memory. For a field on a device and an array in the
// CPU's memory, the CPU's kernels work on a copy of the field.
#pragma once

#include "kernels/abi/sites.hpp"

namespace ql::abi {

/// Where each number lies in an application's array. All strides and offsets are in bytes.
struct ApplicationArray {
  bool has_floats;
  /// A site's position comes from its lexical index with these steps. The index is looked up in `positions`, or
  /// else shifted right by `halving`, and the start for the parity of the local coordinates is added.
  std::int64_t steps[axes];
  const int* positions;  ///< In the same memory as the array.
  int halving;
  std::int64_t starts[2];
  /// The application's pointers. A slot, an s and a parity may each choose among them.
  std::byte* const* blocks;
  std::size_t blocks_per_slot, blocks_per_s, parity_blocks[2];
  std::int64_t site_stride, slot_stride, s_stride;
  /// The offset of each of a slot's numbers, and of one byte in each cache line that they can touch.
  const std::ptrdiff_t *offsets, *lines;
  int block_count, offset_count, line_count;
};

/// One row of a spin matrix. Only its nonzero entries are kept, since the usual bases have just one or two.
struct SpinRow {
  int count;
  int columns[spins];
  double entries[spins][2];
};

/// Copies `count` sources between the start of a field and the slots of an array from `first_slot` on.
struct CopySpinors {
  void* field;  ///< An import with a null field only checks the array.
  int sources, ls, components;
  ApplicationArray array;
  int first_slot, count;
  bool are_quarks;  ///< Whether an import sets the field to zero on the boundaries in time.
  /// If `rotates`, each spinor is multiplied on its way by a spin matrix and by a phase for each coordinate.
  bool rotates;
  SpinRow rows[spins];
  const double* phases[axes];  ///< [local coordinate] (re, im). Null stands for one.
  /// Is set if a number is not finite in the precision of its destination. Several threads may set it at once.
  bool* not_finite;
};

/// Copies the four links of each site. The array's links hold phases, which an import divides out.
struct CopyLinks {
  void* links;
  ApplicationArray array;
  int slots[axes];
  /// The links along each axis have the outer phase at this global coordinate, and the inner one elsewhere.
  int boundary[axes];
  double inner_phases[axes][2], outer_phases[axes][2];
  StaggeredSigns signs;
  bool* not_finite;  ///< Only an export sets this.
};

struct LayoutKernels {
  /// These kernels exist only for fields in 64 and 32 bits.
  SiteKernel<CopySpinors> import_spinors[precisions], export_spinors[precisions];
  SiteKernel<CopyLinks> import_links, export_links;
};

}  // namespace ql::abi
