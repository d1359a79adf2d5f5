// Helpers for what every function of the C API does. It checks its arguments, compares them across the ranks,
// and turns exceptions into status codes.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "api/handles.hpp"
#include "gauge/application_links.hpp"

namespace ql::api {

/// Runs the body of the function `name`, and returns its status.
int call(const char* name, FunctionRef<void()> body) noexcept;

/// The arguments, besides the first handle, that must be the same on every rank.
using Arguments = std::initializer_list<CallArgument>;

/// Runs the body of a collective function, after the ranks have compared their calls. An error on any rank is
/// then an error on all.
int collective(const char* name, const OnLattice* first, const char* first_name, Arguments arguments,
               FunctionRef<void()> body) noexcept;

/// Like `collective`, but for a function so short that waiting for the comparison would slow it. `check`
/// examines this rank's own arguments, and `work` begins while the ranks compare their calls.
int overlapped(const char* name, const OnLattice* first, const char* first_name, Arguments arguments,
               FunctionRef<void()> check, FunctionRef<void()> work) noexcept;

/// Identifies a handle, so that the ranks can check that they all pass the same one.
inline CallArgument which(const char* name, const OnLattice* handle) {
  return {name, handle != nullptr ? handle->serial : 0};
}
/// Hashes the parts of a layout that must be the same on every rank. Ranks may order their arrays differently,
/// but the numbers in them must mean the same.
CallArgument meaning_of(const ql_layout* layout);
/// Hashes an array for the comparison across ranks. The array may be NULL, and its count may be out of range.
CallArgument numbers(const char* name, const double* values, std::int64_t count);

template <class T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) refuse("{} is NULL", name);
  return *pointer;
}

/// Returns the handle, and refuses one that is NULL or belongs to another lattice.
template <class Handle>
Handle& sibling(const Lattice& lattice, Handle* handle, std::string_view name) {
  if (required(handle, name).lattice.get() != &lattice) refuse("{} belongs to another lattice", name);
  return *handle;
}

inline std::string_view words(const char* options) { return options == nullptr ? "" : options; }

/// Returns the status of `create`, which sets `*out`. After any error, `*out` is NULL.
template <class Handle>
int null_unless_ok(Handle** out, FunctionRef<int()> create) {
  if (out != nullptr) *out = nullptr;
  const int status = create();
  if (status != QL_OK && out != nullptr) delete std::exchange(*out, nullptr);
  return status;
}

/// Runs the body of a collective function that makes a new handle from `parent`.
template <class Handle>
int creating(const char* name, Handle** out, const OnLattice* parent, const char* parent_name,
             FunctionRef<void()> body) {
  return null_unless_ok(out, [&] { return collective(name, parent, parent_name, {}, body); });
}

/// Runs the body of a function that makes a lattice.
inline int creating(const char* name, ql_lattice** out, FunctionRef<void()> body) {
  return null_unless_ok(out, [&] { return call(name, body); });
}

/// Refuses a number of spinors, shifts or eigenvectors that is out of range for one call.
void require_count(int count);
void require_finite(const double* numbers, int count, std::string_view name);
void require_shape(const ResidentField& field, const FieldShape& needed, std::string_view name);

/// Returns a view of an application's array of `shape.sources` spinors. A NULL layout means the plain layout.
ApplicationSpinors application_spinors(Lattice& lattice, const ql_layout* layout, const FieldShape& shape,
                                       const void* data, std::string_view name);
/// Like application_spinors, for an array that will be read. Refuses numbers that are not finite.
ApplicationSpinors input_spinors(Lattice& lattice, const ql_layout* layout, const FieldShape& shape,
                                 const void* data, std::string_view name);

/// Refuses a result on every rank, if any rank has found numbers in its part that are not finite. Collective.
void require_finite_result(const Lattice& lattice, bool finite);

enum class InPlace { allowed, refused };
/// Refuses an output that overlaps itself or the input.
void require_apart(const ApplicationSpinors& out, const ApplicationSpinors& in, InPlace in_place);

/// The batches in which the spinors of an application's array pass through our fields.
std::vector<Batch> batches_of_arrays(const FieldShape& shape);
/// Imports a batch, and refuses on every rank if one finds numbers that are not finite. Collective.
void import_finite(FieldSpan field, const ApplicationSpinors& theirs, Batch batch);

using FieldMap = FunctionRef<void(FieldSpan out, FieldView in)>;
/// Applies a map to all the spinors of an array. `out` may be `in`. Collective.
void map_arrays(Workspace& workspace, const ApplicationSpinors& out, const ApplicationSpinors& in,
                FieldMap map);

/// Runs `make` on each rank, and returns its result once it has succeeded on all of them.
template <class Make>
auto agreed(const Lattice& lattice, const Make& make) {
  std::optional<decltype(make())> made;
  lattice.comm().together([&] { made.emplace(make()); });
  return std::move(made).value();  // NOLINT(bugprone-unchecked-optional-access): together has filled it.
}

/// An array of forces or momenta has the same layout as the links, but holds none of their phases.
enum class LinkArray { input, output, force, momenta };
/// Checks the array and its layout on every rank.
ApplicationLinks agreed_links(const Lattice& lattice, const ql_layout* layout, const void* links,
                              LinkArray use);

/// Returns the path, and refuses one that is empty or differs between ranks.
std::string agreed_path(const Lattice& lattice, const char* path);

/// Parses options that must be the same on every rank.
Options agreed_options(const Lattice& lattice, const OptionTable& table, const char* text);

/// Like agreed_options, for a function that creates a handle. It also refuses an `out` that is NULL.
template <class Handle>
Options creation_options(const Lattice& lattice, const OptionTable& table, const char* text, Handle** out) {
  lattice.comm().together([&] { required(out, "out"); });
  return agreed_options(lattice, table, text);
}

/// Returns the options with one number changed. The change must be the same on every rank.
Options with_number(const Lattice& lattice, Options options, const char* key, double value);

/// The common body of ql_lattice_create and its MPI forms. Collective.
void create_lattice(ql_lattice** out, const int* dims, const char* options,
                    const std::shared_ptr<Communicator>& comm, const int* ranks, const int* coords);

}  // namespace ql::api
