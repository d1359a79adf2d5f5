// How Python calls the library: the handles, and calls that leave the interpreter free.
#pragma once

#include <nanobind/nanobind.h>

#include "api/call.hpp"

namespace ql::python {

namespace nb = nanobind;

/// The pointer is null until the handle has been created, and after it has been destroyed.
struct AnyHandle {
  api::OnLattice* pointer = nullptr;

  /// Raises ValueError for a null pointer, which the C API might take for the plain layout.
  api::OnLattice* open() const;
};

template <class Opaque>
struct Handle : AnyHandle {
  Opaque* get() const { return static_cast<Opaque*>(open()); }
};

/// Runs a function that returns a status, without the interpreter's lock. If a callback has raised an exception
/// meanwhile, that is raised again. Otherwise a status other than QL_OK raises Failure(status, message).
void run(FunctionRef<int()> function);

/// Defines Failure, and the functions that take callbacks.
void bind_calls(nb::module_& module);

}  // namespace ql::python
