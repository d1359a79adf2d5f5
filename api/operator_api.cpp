// Operators, and their parts applied to hosts' arrays and to resident fields.
#include "api/call.hpp"
#include "api/convention_check.hpp"
#include "api/part.hpp"
#include "base/text.hpp"

using namespace ql;
using namespace ql::api;

int ql_operator_create(ql_operator** out, ql_gauge* gauge, const char* options) {
  clear(out);
  return call(__func__, [&] {
    const auto& owner = required(gauge, "gauge").lattice;
    const Options given = creation_options(*owner, options::dirac, options, out);
    *out = new ql_operator{owner, std::make_shared<OperatorState>(gauge->gauge, given)};
  });
}

int ql_operator_set(ql_operator* op, const char* key, double value) {
  return call(__func__, [&] {
    OperatorState& state = *required(op, "op").state;
    Options changed = with_number(*op->lattice, state.options(), key, value);
    if (changed.has("mass") && changed.has("kappa"))
      changed.unset(state.options().has("mass") ? "mass" : "kappa");
    state.set_options(changed);
  });
}

int ql_operator_set_links(ql_operator* op, const char* role, ql_gauge* gauge) {
  return call(__func__, [&] {
    const Lattice& lattice = *required(op, "op").lattice;
    lattice.comm().together([&] {
      sibling(lattice, gauge, "gauge");
      if (op->state->role().empty() || lowered(trimmed(&required(role, "role"))) != op->state->role())
        refuse(
            "action={} has no links in the role '{}'; clover and brillouin have the role clover, and staggered "
            "has long",
            op->state->options().text("action"), printable(&required(role, "role")));
    });
    op->state->set_role_links(gauge->gauge);
  });
}

int ql_apply(ql_operator* op, int part, const ql_layout* layout, int count, void* out, const void* in) {
  return call(__func__, [&] {
    Lattice& lattice = *required(op, "op").lattice;
    const Part chosen(*op->state, part);
    require_count(count);
    // More at once would share the links little better, and cost memory.
    constexpr int most_at_once = 12;
    const std::vector<Batch> batches =
        even_batches(count, std::max(most_at_once / op->state->shape(Precision::f64, Sites::all, 1).depth, 1));
    const int size = batches.front().count;
    const auto source = op->state->workspace().borrow(chosen.input(Precision::f64, size));
    const auto result = op->state->workspace().borrow(chosen.output(Precision::f64, size));
    std::vector<HostSpinors> hosts;
    const auto check = [&] {
      hosts.push_back(host_spinors(lattice, layout, result.shape().with_sources(count), out, "out"));
      hosts.push_back(host_spinors(lattice, layout, source.shape().with_sources(count), in, "in"));
      require_apart(hosts[0], hosts[1], InPlace::allowed);
    };
    check_alone(lattice, check, [&] {
      for (std::size_t i = 0; i < batches.size(); ++i) chosen.stand_in(Precision::f64, size);
    });

    // A pass of its own to check the numbers would slow every application.
    bool finite = true;
    for (const Batch batch : batches) {
      finite = hosts[1].import_to(source, batch) && finite;
      chosen.apply(result, source);
      if (finite) hosts[0].export_from(result, batch);
    }
    if (!finite) check_alone(lattice, [&] { hosts[1].refuse_numbers(); }, [] {});
  });
}

int ql_operator_check(ql_operator* op, int part, const ql_layout* layout, const void* result, const void* in,
                      double* difference) {
  return call(__func__, [&] {
    Lattice& lattice = *required(op, "op").lattice;
    lattice.comm().require_same("part", std::to_string(part));
    const Part chosen(*op->state, part);
    const LayoutState state = agreed(lattice, [&] {
      input_spinors(lattice, layout, chosen.output(Precision::f64, 1), result, "result");
      input_spinors(lattice, layout, chosen.input(Precision::f64, 1), in, "in");
      return layout != nullptr ? layout->state : LayoutState(lattice.geometry(), Options(options::layout));
    });
    lattice.comm().require_same("the layout", state.options().canonical());
    const Verdict verdict = check_conventions(*op->state, part, state, result, in);
    if (difference != nullptr) *difference = verdict.difference;
    if (!verdict.explanation.empty()) fail(Status::mismatch, "{}", verdict.explanation);
  });
}

int ql_field_apply(ql_operator* op, int part, ql_field* out, const ql_field* in) {
  return call(__func__, [&] {
    const Lattice& lattice = *required(op, "op").lattice;
    const Part chosen(*op->state, part);
    const FieldShape like = required(in != nullptr ? in : out, "in").field.shape();
    const auto check = [&] {
      require_shape(sibling(lattice, in, "in").field, chosen.input(like.precision, like.sources), "in");
      require_shape(sibling(lattice, out, "out").field, chosen.output(like.precision, like.sources), "out");
      if (out == in) refuse("out and in must be different fields");
    };
    check_alone(lattice, check, [&] { chosen.stand_in(like.precision, like.sources); });
    chosen.apply(out->field, in->field);
  });
}

void ql_operator_destroy(ql_operator* op) { delete op; }
