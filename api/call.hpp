// What every function of the C API does: check its arguments, agree on them, and turn exceptions into statuses.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "api/handles.hpp"
#include "gauge/application_links.hpp"

namespace ql::api {

/// Runs the body of the function `name`, and returns its status.
int call(const char* name, FunctionRef<void()> body) noexcept;

/// What every rank must pass alike, beside the first handle.
using Arguments = std::initializer_list<CallArgument>;

/// Runs the body of a collective function, after the ranks have compared their calls. An error on any rank is
/// then an error on all.
int collective(const char* name, const OnLattice* first, const char* first_name, Arguments arguments,
               FunctionRef<void()> body) noexcept;

/// The same for a function that may be too short to wait for a reduction. `check` looks at this rank's own
/// arguments, and `work` begins while the ranks compare their calls.
int overlapped(const char* name, const OnLattice* first, const char* first_name, Arguments arguments,
               FunctionRef<void()> check, FunctionRef<void()> work) noexcept;

/// A handle as an argument.
inline CallArgument which(const char* name, const OnLattice* handle) {
  return {name, handle != nullptr ? handle->serial : 0};
}
/// Ranks may order their arrays differently, but the numbers in them must mean the same.
CallArgument meaning_of(const ql_layout* layout);
/// An array that may be NULL, or whose count may be out of range.
CallArgument numbers(const char* name, const double* values, std::int64_t count);

template <class T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) refuse("{} is NULL", name);
  return *pointer;
}

/// A handle that must belong to this lattice.
template <class Handle>
Handle& sibling(const Lattice& lattice, Handle* handle, std::string_view name) {
  if (required(handle, name).lattice.get() != &lattice) refuse("{} belongs to another lattice", name);
  return *handle;
}

inline std::string_view words(const char* options) { return options == nullptr ? "" : options; }

/// Returns the status of `create`, which sets `*out`. After any error that is NULL.
template <class Handle>
int null_unless_ok(Handle** out, FunctionRef<int()> create) {
  if (out != nullptr) *out = nullptr;
  const int status = create();
  if (status != QL_OK && out != nullptr) delete std::exchange(*out, nullptr);
  return status;
}

/// A collective function that makes a handle from another.
template <class Handle>
int creating(const char* name, Handle** out, const OnLattice* parent, const char* parent_name,
             FunctionRef<void()> body) {
  return null_unless_ok(out, [&] { return collective(name, parent, parent_name, {}, body); });
}

/// A function that makes a lattice.
inline int creating(const char* name, ql_lattice** out, FunctionRef<void()> body) {
  return null_unless_ok(out, [&] { return call(name, body); });
}

/// Of the spinors, shifts or eigenvectors of one call.
void require_count(int count);
void require_finite(const double* numbers, int count, std::string_view name);
void require_shape(const ResidentField& field, const FieldShape& needed, std::string_view name);

/// A host's array of `shape.sources` spinors. A NULL layout is the plain one.
ApplicationSpinors application_spinors(Lattice& lattice, const ql_layout* layout, const FieldShape& shape,
                                       const void* data, std::string_view name);
/// One that is read, and so must be finite.
ApplicationSpinors input_spinors(Lattice& lattice, const ql_layout* layout, const FieldShape& shape,
                                 const void* data, std::string_view name);

/// Refuses, on every rank, a result that one rank has found not to be finite in its array. Collective.
void require_finite_result(const Lattice& lattice, bool finite);

enum class InPlace { allowed, refused };
/// Refuses an output that overlaps itself or the input.
void require_apart(const ApplicationSpinors& out, const ApplicationSpinors& in, InPlace in_place);

/// What `make` returns, once it has succeeded on every rank.
template <class Make>
auto agreed(const Lattice& lattice, const Make& make) {
  std::optional<decltype(make())> made;
  lattice.comm().together([&] { made.emplace(make()); });
  return std::move(made).value();  // NOLINT(bugprone-unchecked-optional-access): together has filled it.
}

/// A force has the places of the links, but not their phases.
enum class LinkArray { input, output, force };
/// Checks the array and its layout on every rank.
ApplicationLinks agreed_links(const Lattice& lattice, const ql_layout* layout, const void* links,
                              LinkArray use);

/// A path that must be the same on every rank.
std::string agreed_path(const Lattice& lattice, const char* path);

/// Parses options that must be the same on every rank.
Options agreed_options(const Lattice& lattice, const OptionTable& table, const char* text);

/// The same for a creating function, which must also have somewhere to put its result.
template <class Handle>
Options creation_options(const Lattice& lattice, const OptionTable& table, const char* text, Handle** out) {
  lattice.comm().together([&] { required(out, "out"); });
  return agreed_options(lattice, table, text);
}

/// The options with one number changed, alike on every rank.
Options with_number(const Lattice& lattice, Options options, const char* key, double value);

/// ql_lattice_create and its MPI form. Collective.
void create_lattice(ql_lattice** out, const int* dims, const char* options,
                    const std::shared_ptr<Communicator>& comm, const int* ranks, const int* coords);

}  // namespace ql::api
