// The C API of operators, whose parts can be applied to an application's arrays and to resident fields.
#include "api/call.hpp"
#include "base/text.hpp"
#include "checks/convention_check.hpp"
#include "operators/part.hpp"
#include "operators/registry.hpp"

using namespace ql;
using namespace ql::api;

namespace {

/// Applies a part of an operator while the ranks compare their calls. An operator that is not ready has
/// collective work to do first, so it waits for the comparison instead.
int applying(const char* name, ql_operator* op, int part, Arguments arguments,
             FunctionRef<void(const Part&)> check, FunctionRef<void(const Part&)> work) {
  std::optional<Part> chosen;
  const auto check_own = [&] { check(chosen.emplace(*op->state, part)); };
  const auto apply = [&] { work(*chosen); };  // NOLINT(bugprone-unchecked-optional-access): the check fills it.
  if (op != nullptr && op->state->is_ready()) return overlapped(name, op, "op", arguments, check_own, apply);
  return collective(name, op, "op", arguments, [&] {
    op->state->ready();
    op->lattice->comm().together(check_own);
    apply();
  });
}

void require_role(const FermionAction& action, std::string_view role) {
  if (!action.link_role.empty() && lowered(trimmed(role)) == action.link_role) return;
  std::string roles;
  for (const FermionAction* other : fermion_actions())
    if (!other->link_role.empty())
      roles += fmt::format("; action={} has the role {}", other->name, other->link_role);
  refuse("action={} has no links in the role '{}'{}", action.name, printable(role), roles);
}

}  // namespace

int ql_operator_create(ql_operator** out, ql_gauge* gauge, const char* options) {
  return creating(__func__, out, gauge, "gauge", [&] {
    const auto& owner = gauge->lattice;
    const Options given = creation_options(*owner, options::dirac(), options, out);
    *out = new ql_operator{{owner}, std::make_shared<ConfiguredOperator>(gauge->gauge, given)};
  });
}

int ql_operator_set(ql_operator* op, const char* key, double value) {
  return collective(__func__, op, "op", {}, [&] {
    ConfiguredOperator& state = *op->state;
    Options changed = with_number(*op->lattice, state.options(), key, value);
    if (changed.has("mass") && changed.has("kappa"))
      changed.unset(state.options().has("mass") ? "mass" : "kappa");
    state.set_options(changed);
  });
}

int ql_operator_set_links(ql_operator* op, const char* role, ql_gauge* gauge) {
  return collective(__func__, op, "op", {which("gauge", gauge)}, [&] {
    const Lattice& lattice = *op->lattice;
    lattice.comm().together([&] {
      sibling(lattice, gauge, "gauge");
      require_role(op->state->action(), &required(role, "role"));
    });
    op->state->set_role_links(gauge->gauge);
  });
}

int ql_apply(ql_operator* op, int part, const ql_layout* layout, int count, void* out, const void* in) {
  std::optional<ApplicationSpinors> to;
  std::optional<ApplicationSpinors> from;
  const auto check = [&](const Part& chosen) {
    require_count(count);
    to.emplace(application_spinors(*op->lattice, layout, chosen.output(Precision::f64, count), out, "out"));
    from.emplace(application_spinors(*op->lattice, layout, chosen.input(Precision::f64, count), in, "in"));
    require_apart(*to, *from, InPlace::allowed);
  };
  return applying(__func__, op, part, {{"part", part}, meaning_of(layout), {"count", count}}, check,
                  [&](const Part& chosen) {
                    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the check fills them.
                    map_arrays(op->state->workspace(), *to, *from,
                               [&](FieldSpan ours, FieldView given) { chosen.apply(ours, given); });
                  });
}

int ql_operator_check(ql_operator* op, int part, const ql_layout* layout, const void* result, const void* in,
                      double* difference) {
  return collective(__func__, op, "op", {{"part", part}, meaning_of(layout)}, [&] {
    Lattice& lattice = *op->lattice;

    const Part chosen(*op->state, part);
    const LayoutState state = agreed(lattice, [&] {
      input_spinors(lattice, layout, chosen.output(Precision::f64, 1), result, "result");
      input_spinors(lattice, layout, chosen.input(Precision::f64, 1), in, "in");
      return layout != nullptr ? layout->state : LayoutState(lattice.geometry(), Options(options::layout));
    });
    lattice.comm().require_same("the layout", state.options().canonical());
    const Verdict verdict = check_conventions(
        *op->state, part, {state.spinors(), state.gammas(), projector_of(state.options())}, result, in);
    if (difference != nullptr) *difference = verdict.difference;
    if (!verdict.explanation.empty()) fail(Status::mismatch, "{}", verdict.explanation);
  });
}

int ql_field_apply(ql_operator* op, int part, ql_field* out, const ql_field* in) {
  const auto check = [&](const Part& chosen) {
    const FieldShape& like = sibling(*op->lattice, in, "in").field.shape();
    require_shape(in->field, chosen.input(like.precision, like.sources), "in");
    require_shape(sibling(*op->lattice, out, "out").field, chosen.output(like.precision, like.sources), "out");
    if (out == in) refuse("out and in must be different fields");
  };
  return applying(
      __func__, op, part, {{"part", part}, which("out", out), which("in", in)}, check, [&](const Part& chosen) {
        out->field.map_from(in->field, [&](FieldSpan to, FieldView from) { chosen.apply(to, from); });
      });
}

void ql_operator_destroy(ql_operator* op) { destroy(op); }
