// The shapes and strides that arrays must have. The C API takes bare pointers and cannot be asked for these, so
// they are read from the code behind it. Python then repeats no rule about actions, systems or layouts.
#pragma once

#include "python/binding/calls.hpp"

namespace ql::python {

void bind_forms(nb::module_& module);

}  // namespace ql::python
