// Runs the layout kernels, which copy between an application's array and a field. Either may be on a GPU.
#pragma once

#include "kernels/abi/layout.hpp"
#include "lattice/field/field.hpp"
#include "lattice/geometry/phases.hpp"
#include "lattice/layout/application_array.hpp"

namespace ql {

enum class FieldUse {
  read,
  written,
  /// Only some of the sources are written.
  changed,
};

/// One call of a layout kernel: the table to take it from, and the arguments that depend on where it runs.
struct LayoutCall {
  const abi::LayoutKernels& kernels;
  abi::ApplicationArray array;
  void* field;
  bool* not_finite;
  abi::SiteMap map;
  Range vectors;
};

/// Makes calls that cover all the sites of a field. Returns false if one has met a number that is not finite.
bool copy_by_layout(FieldView field, FieldUse use, const ApplicationArray& array,
                    FunctionRef<void(const LayoutCall&)> run);

}  // namespace ql
