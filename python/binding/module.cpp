// The private module _core: every function and constant of quarkline.h under its own name, with the same
// arguments. It trusts the sizes of the arrays, which the package around it checks.
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <cstdint>
#include <tuple>

#include "measure/contractions.hpp"
#include "options/tables.hpp"
#include "python/binding/forms.hpp"

namespace ql::python {
namespace {

/// Turns what Python gives for a parameter of type T into the value `for_c`.
template <class T>
struct Argument;

template <class Number>
  requires std::is_arithmetic_v<Number>
struct Argument<Number> {
  using Given = Number;
  explicit Argument(Given number) : for_c(number) {}
  Number for_c;
};

template <>
struct Argument<const char*> {
  using Given = const nb::bytes&;
  explicit Argument(Given text) : for_c(text.c_str()) {}
  const char* for_c;
};

/// A short list of numbers.
template <class Number>
  requires std::is_arithmetic_v<Number>
struct Argument<Number*> {
  using Given = const std::optional<nb::ndarray<nb::numpy, Number, nb::c_contig, nb::device::cpu>>&;
  explicit Argument(Given array) : for_c(array ? array->data() : nullptr) {}
  Number* for_c;
};

/// Spinors and links come as an address, since a layout's strides need not be whole complex numbers.
template <class Void>
  requires std::is_void_v<Void>
struct Argument<Void*> {
  using Given = std::optional<std::uintptr_t>;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): NumPy gives an address as an integer.
  explicit Argument(Given address) : for_c(reinterpret_cast<Void*>(address.value_or(0))) {}
  Void* for_c;
};

template <std::derived_from<api::OnLattice> Opaque>
struct Argument<Opaque*> {
  using Given = std::optional<Handle<std::remove_const_t<Opaque>>>;
  explicit Argument(Given handle) : for_c(handle ? handle->get() : nullptr) {}
  Opaque* for_c;
};

/// An empty handle, which the call fills.
template <std::derived_from<api::OnLattice> Opaque>
struct Argument<Opaque**> {
  using Given = Handle<Opaque>&;
  explicit Argument(Given empty) : handle(empty) {}
  Argument(const Argument&) = delete;
  Argument& operator=(const Argument&) = delete;
  ~Argument() { handle.pointer = made; }
  Handle<Opaque>& handle;
  Opaque* made = nullptr;
  Opaque** for_c = &made;
};

/// A function with a parameter of any other type is bound by hand.
template <class... Parameters>
void bind_function(nb::module_& module, const char* name, int (*function)(Parameters...)) {
  if constexpr ((requires { typename Argument<Parameters>::Given; } && ...)) {
    module.def(name, [function](typename Argument<Parameters>::Given... given) {
      const std::tuple<Argument<Parameters>...> arguments{given...};
      run([&] { return std::apply([&](const auto&... each) { return function(each.for_c...); }, arguments); });
    });
  }
}

template <class Opaque>
void bind_handle(nb::module_& module, const char* name, const char* destroy_name, void (*destroy)(Opaque*)) {
  nb::class_<Handle<Opaque>, AnyHandle>(module, name).def(nb::init<>());
  module.def(destroy_name, [destroy](Handle<Opaque>& handle) {
    destroy(static_cast<Opaque*>(std::exchange(handle.pointer, nullptr)));
  });
}

const char* type_name(OptionType type) {
  using enum OptionType;
  switch (type) {
    case choice: return "choice";
    case integer: return "integer";
    case real: return "real";
    case four_integers:
    case integers: return "integers";
    case four_reals:
    case reals: return "reals";
    case order:
    case subset: return "words";
    case path: return "path";
    case text: break;
  }
  return "text";
}

/// The key, type, choices, accepted values, default and help of each option, by the subject of its table.
nb::dict option_tables() {
  nb::dict tables;
  for (const OptionTable* table : options::all()) {
    nb::list rows;
    for (const OptionSpec& spec : table->specs)
      rows.append(nb::make_tuple(std::string(spec.key), type_name(spec.type), std::string(spec.choices),
                                 accepted_values(spec), std::string(spec.fallback), std::string(spec.help)));
    tables[std::string(table->subject).c_str()] = rows;
  }
  return tables;
}

void bind_module(nb::module_& module) {
  // The package leaves its handles to the end of the process.
  nb::set_leak_warnings(false);
  nb::class_<AnyHandle>(module, "AnyHandle").def_prop_ro("is_open", [](const AnyHandle& handle) {
    return handle.pointer != nullptr;
  });
  bind_handle(module, "Lattice", "ql_lattice_destroy", ql_lattice_destroy);
  bind_handle(module, "Layout", "ql_layout_destroy", ql_layout_destroy);
  bind_handle(module, "Gauge", "ql_gauge_destroy", ql_gauge_destroy);
  bind_handle(module, "Field", "ql_field_destroy", ql_field_destroy);
  bind_handle(module, "Operator", "ql_operator_destroy", ql_operator_destroy);
  bind_handle(module, "Solver", "ql_solver_destroy", ql_solver_destroy);

#define QL_FUNCTION(name) bind_function(module, #name, name);
#define QL_CONSTANT(name) module.attr(#name) = static_cast<int>(name);
#include "api_names.inc"

  module.def("ql_version", ql_version);
  module.def("ql_lattice_backend", [](const Handle<ql_lattice>& handle) {
    ql_lattice* const lattice = handle.get();
    const char* name = nullptr;
    run([&] { return ql_lattice_backend(lattice, &name); });
    return name;
  });
  bind_calls(module);
  bind_forms(module);
  module.def("option_tables", option_tables,
             nb::sig("def option_tables() -> dict[str, list[tuple[str, str, str, str, str, str]]]"));
  module.def("gammas", [] {
    std::array<SpinMatrix, gamma_count> gammas;
    for (int n = 0; n < gamma_count; ++n)
      for (int row = 0; row < abi::spins; ++row)
        std::ranges::copy(gamma_matrix(n).row(row).eval(), gammas[n][row].begin());
    return gammas;
  });
}

}  // namespace
}  // namespace ql::python

NB_MODULE(_core, module) { ql::python::bind_module(module); }
