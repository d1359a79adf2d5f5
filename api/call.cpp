#include "api/call.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include "base/digest.hpp"

namespace ql::api {
namespace {

// The buffer has a fixed size, so that running out of memory can be reported without an allocation.
thread_local std::array<char, 2048> last_error;

void begin(const char* name, const OnLattice& first, const char* first_name, Arguments arguments,
           const std::optional<Error>& refusal = {}) {
  std::array<CallArgument, 6> all{which(first_name, &first)};
  ensure(arguments.size() < all.size(), "a call has room for its arguments");
  std::ranges::copy(arguments, all.begin() + 1);
  first.lattice->comm().begin_call(name, std::span(all).first(arguments.size() + 1), refusal);
}

/// Like `call`, but if `body` fails on this rank, the other ranks are not left waiting for it.
int call_on(const char* name, const OnLattice* first, const char* first_name,
            FunctionRef<void()> body) noexcept {
  const int status = call(name, [&] {
    required(first, first_name);
    body();
  });
  if (status != QL_OK && first != nullptr) first->lattice->comm().release_others(static_cast<Status>(status));
  return status;
}

}  // namespace

int call(const char* name, FunctionRef<void()> body) noexcept {
  const auto report = [&](Status status, const char* message) {
    std::snprintf(last_error.data(), last_error.size(), "%s: %s", name, message);
    return static_cast<int>(status);
  };
  try {
    try {
      body();
      return QL_OK;
    } catch (...) {
      const Error error = as_error(std::current_exception());
      return report(error.status(), error.what());
    }
  } catch (...) {
    return report(Status::out_of_memory, "out of memory");
  }
}

int collective(const char* name, const OnLattice* first, const char* first_name, Arguments arguments,
               FunctionRef<void()> body) noexcept {
  return call_on(name, first, first_name, [&] {
    begin(name, *first, first_name, arguments);
    first->lattice->comm().await_agreement();
    body();
    // A rank may have failed after its last communication.
    first->lattice->comm().together([] {});
  });
}

int overlapped(const char* name, const OnLattice* first, const char* first_name, Arguments arguments,
               FunctionRef<void()> check, FunctionRef<void()> work) noexcept {
  return call_on(name, first, first_name, [&] {
    std::optional<Error> refusal;
    try {
      check();
    } catch (const Error& error) {
      refusal = error;
    }
    begin(name, *first, first_name, arguments, refusal);
    try {
      work();
    } catch (const Error&) {
      // The cause may be an argument that differs between the ranks, and then that is the error to report.
      first->lattice->comm().await_agreement();
      throw;
    }
    first->lattice->comm().await_agreement();
  });
}

CallArgument meaning_of(const ql_layout* layout) {
  const auto digest = [](const SpinorLayout& spinors, const LinkLayout& links) {
    const std::array kinds{bits(spinors.array.precision), static_cast<int>(links.sites),
                           links.signs_stated ? 1 : 0, static_cast<int>(links.staggered)};
    return Digest()
        .add(kinds)
        .add(spinors.basis)
        .add(spinors.spread)
        .add(links.boundary)
        .add(links.spread)
        .value();
  };
  static const std::int64_t plain = digest({}, {});
  return {"the layout's precision, gamma matrices, phases and link_sites",
          layout != nullptr ? digest(layout->state.spinors(), layout->state.unchecked_links()) : plain};
}

CallArgument numbers(const char* name, const double* values, std::int64_t count) {
  const bool readable = values != nullptr && count > 0 && count <= 2 * max_sources;
  return {name, readable ? Digest().add(std::span(values, count)).value() : 0};
}

void require_count(int count) {
  if (count < 1 || count > max_sources) refuse("count is {}, but must be from 1 to {}", count, max_sources);
}

void require_finite(const double* numbers, int count, std::string_view name) {
  required(numbers, name);
  for (int i = 0; i < count; ++i)
    if (!std::isfinite(numbers[i])) refuse("{}[{}] is not finite", name, i);
}

void require_shape(const ResidentField& field, const FieldShape& needed, std::string_view name) {
  const auto text = [](const FieldShape& shape) {
    return fmt::format("sites={} precision={} count={}{}{}", sites_name(shape.sites), bits(shape.precision),
                       shape.sources, shape.ls > 1 ? fmt::format(" ls={}", shape.ls) : "",
                       shape.components == abi::colours ? " action=staggered" : "");
  };
  if (field.shape() != needed) refuse("{} has {}, but must have {}", name, text(field.shape()), text(needed));
}

ApplicationSpinors application_spinors(Lattice& lattice, const ql_layout* layout, const FieldShape& shape,
                                       const void* data, std::string_view name) {
  if (layout == nullptr) return {lattice, {}, shape, data, name};
  return {lattice, sibling(lattice, layout, "layout").state.spinors(), shape, data, name};
}

ApplicationSpinors input_spinors(Lattice& lattice, const ql_layout* layout, const FieldShape& shape,
                                 const void* data, std::string_view name) {
  ApplicationSpinors theirs = application_spinors(lattice, layout, shape, data, name);
  theirs.require_finite();
  return theirs;
}

void require_finite_result(const Lattice& lattice, bool finite) {
  lattice.comm().together([&] {
    if (!finite) refuse("the result is not finite: it has overflowed, or does not fit the layout's precision");
  });
}

void require_apart(const ApplicationSpinors& out, const ApplicationSpinors& in, InPlace in_place) {
  out.array().require_distinct();
  if (in_place == InPlace::allowed && out.array().is_same(in.array())) return;
  if (out.array().overlaps(in.array())) refuse("the output overlaps the input");
}

std::vector<Batch> batches_of_arrays(const FieldShape& shape) {
  // More sources at once would gain little from sharing the links, and would cost memory.
  constexpr int most_at_once = 12;
  return even_batches(shape.sources, std::max(most_at_once / shape.ls, 1));
}

void import_finite(FieldSpan field, const ApplicationSpinors& theirs, Batch batch) {
  const bool finite = theirs.import_to(field, batch);
  field.lattice().comm().together([&] {
    if (!finite) theirs.refuse_numbers();
  });
}

void map_arrays(Workspace& workspace, const ApplicationSpinors& out, const ApplicationSpinors& in,
                FieldMap map) {
  const std::vector<Batch> batches =
      batches_of_arrays(out.shape().ls > in.shape().ls ? out.shape() : in.shape());
  const auto source = workspace.borrow(in.shape().with_sources(batches.front().count));
  const auto result = workspace.borrow(out.shape().with_sources(batches.front().count));
  Lattice& lattice = source.lattice();
  bool fits = true;
  for (const Batch batch : batches) {
    // The numbers are checked during the import, because a separate pass would slow every call.
    const bool finite = in.import_to(source, batch);
    map(result, source);
    // Nothing is exported before the ranks agree, since `out` may be the caller's only copy of `in`.
    lattice.comm().together([&] {
      if (!finite) in.refuse_numbers();
    });
    fits = out.export_from(result, batch) && fits;
  }
  require_finite_result(lattice, fits);
}

ApplicationLinks agreed_links(const Lattice& lattice, const ql_layout* layout, const void* links,
                              LinkArray use) {
  return agreed(lattice, [&] {
    LinkLayout chosen;
    if (layout != nullptr) chosen = sibling(lattice, layout, "layout").state.links();
    if (use == LinkArray::force || use == LinkArray::momenta)
      chosen = {chosen.array, chosen.direction_order, chosen.sites};
    ApplicationLinks checked(lattice, chosen, links,
                             std::array{"links", "links", "force", "momenta"}[static_cast<int>(use)]);
    if (use == LinkArray::output || use == LinkArray::force) checked.array().require_distinct();
    return checked;
  });
}

std::string agreed_path(const Lattice& lattice, const char* path) {
  lattice.comm().together([&] {
    if (required(path, "path") == '\0') refuse("path is empty");
  });
  lattice.comm().require_same("the path", path);
  return path;
}

Options agreed_options(const Lattice& lattice, const OptionTable& table, const char* text) {
  Options options(table);
  lattice.comm().together([&] { options.parse(words(text)); });
  lattice.comm().require_same(fmt::format("the {} options", table.subject), options.canonical());
  return options;
}

Options with_number(const Lattice& lattice, Options options, const char* key, double value) {
  lattice.comm().together([&] { options.set(&required(key, "key"), value); });
  lattice.comm().require_same("the key and its value", options.canonical());
  return options;
}

}  // namespace ql::api

const char* ql_last_error() { return ql::api::last_error.data(); }

const char* ql_version() { return QL_VERSION; }

int ql_colours(int* colours) {
  return ql::api::call(__func__, [&] { ql::api::required(colours, "colours") = ql::abi::colours; });
}
