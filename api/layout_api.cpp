// The C API of layouts, which describe an application's arrays.
#include "api/call.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"

using namespace ql;
using namespace ql::api;

namespace {

Gammas gammas_from(const double* pairs, const char* order) {
  const std::string name = lowered(trimmed(&required(order, "order")));
  if (name != "row-major" && name != "column-major")
    refuse("order is '{}', but must be row-major, as in C, or column-major, as in Fortran", printable(name));
  const auto* next = reinterpret_cast<const Complex*>(&required(pairs, "gammas"));
  Gammas gammas;
  for (SpinMatrix& gamma : gammas)
    for (int slow = 0; slow < abi::spins; ++slow)
      for (int fast = 0; fast < abi::spins; ++fast)
        (name == "row-major" ? gamma[slow][fast] : gamma[fast][slow]) = *next++;
  return gammas;
}

}  // namespace

int ql_layout_create(ql_layout** out, ql_lattice* lattice, const char* options) {
  return creating(__func__, out, lattice, "lattice", [&] {
    const auto& owner = lattice->lattice;
    const Options given = creation_options(*owner, options::layout, options, out);
    *out = new ql_layout{{owner}, LayoutState(owner->geometry(), given)};
  });
}

int ql_layout_set(ql_layout* layout, const char* key, double value) {
  return collective(__func__, layout, "layout", {}, [&] {
    LayoutState& state = layout->state;
    state = state.with_options(with_number(*layout->lattice, state.given(), key, value));
  });
}

int ql_layout_set_sites(ql_layout* layout, const int* table, int base) {
  return collective(__func__, layout, "layout", {}, [&] {
    LayoutState& state = layout->state;
    state = agreed(*layout->lattice, [&] { return state.with_sites(&required(table, "table"), base); });
  });
}

int ql_layout_set_gammas(ql_layout* layout, const double* gammas, const char* order) {
  return collective(__func__, layout, "layout", {}, [&] {
    LayoutState& state = layout->state;
    LayoutState changed =
        agreed(*layout->lattice, [&] { return state.with_gammas(gammas_from(gammas, order)); });
    layout->lattice->comm().require_same("the gamma matrices",
                                         std::to_string(Digest().add(changed.gammas()).value()));
    state = std::move(changed);
  });
}

void ql_layout_destroy(ql_layout* layout) { delete layout; }
