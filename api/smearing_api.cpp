// The C API of covariant shifts and of the smearing of quarks.
#include "api/call.hpp"
#include "gauge/paths.hpp"
#include "options/measure_options.hpp"

using namespace ql;
using namespace ql::api;

namespace {

void map_quark_arrays(ql_operator& op, const ql_layout* layout, int count, void* out, const void* in,
                      FieldMap map) {
  Lattice& lattice = *op.lattice;
  const FieldShape shape = op.state->quark_shape(count);
  const auto [to, from] = agreed(lattice, [&] {
    require_count(count);
    std::pair both{application_spinors(lattice, layout, shape, out, "out"),
                   application_spinors(lattice, layout, shape, in, "in")};
    require_apart(both.first, both.second, InPlace::allowed);
    return both;
  });
  map_arrays(op.state->workspace(), to, from, map);
}

/// The map gets fields of 64 or 32 bits, which may be the same.
void map_quark_fields(ql_operator& op, ql_field* out, const ql_field* in, FieldMap map) {
  Lattice& lattice = *op.lattice;
  lattice.comm().together([&] {
    FieldShape needed = sibling(lattice, in, "in").field.shape().on(Sites::all);
    needed.components = op.state->quark_shape(1).components;
    require_shape(in->field, needed, "in");
    require_shape(sibling(lattice, out, "out").field, needed, "out");
  });
  out->field.map_from(in->field, [&](FieldSpan to, FieldView from) {
    if (to.shape().precision != Precision::i16) return map(to, from);
    const auto floats = op.state->workspace().borrow(to.shape().in(Precision::f32));
    copy(floats, from);
    map(floats, floats);
    copy(to, floats);
  });
}

auto shift_of(ql_operator& op, int axis, int way) {
  if (axis < 0 || axis >= axes) refuse("axis is {}, but must be from 0 for x to 3 for t", axis);
  if (way != QL_FORWARD && way != QL_BACKWARD) refuse("way is {}, but must be QL_FORWARD or QL_BACKWARD", way);
  op.state->ready();
  const auto hop = std::make_shared<CovariantHops>(
      op.state->smeared_gauge().links(), std::vector<Hop>{{way == QL_FORWARD ? forward(axis) : backward(axis)}},
      boundary_of(op.state->options()));
  return [hop, &op](FieldSpan out, FieldView in) {
    if (out.data() != in.data()) {
      hop->apply(out, in);
      return;
    }
    const auto result = op.state->workspace().borrow(out.shape());
    hop->apply(result, in);
    copy(out, result);
  };
}

auto smearer_of(ql_operator& op, const char* options) {
  const Options given = agreed_options(*op.lattice, options::quark_smearing(), options);
  ConfiguredOperator& state = *op.state;
  const KeptSmearer::Origin origin{quark_smearing_of(given, state.action()), boundary_of(state.options()),
                                   state.gauge().version()};
  state.ready();
  if (!op.smearer || op.smearer->origin != origin) {
    op.smearer.reset();
    op.smearer = std::make_unique<KeptSmearer>(origin, state.gauge());
  }
  const std::optional<int> time = given.optional_integer("slice");
  return [&smearer = op.smearer->smearer, time](FieldSpan out, FieldView in) { smearer.apply(out, in, time); };
}

}  // namespace

int ql_shift(ql_operator* op, int axis, int way, const ql_layout* layout, int count, void* out,
             const void* in) {
  return collective(__func__, op, "op", {{"axis", axis}, {"way", way}, meaning_of(layout), {"count", count}},
                    [&] { map_quark_arrays(*op, layout, count, out, in, shift_of(*op, axis, way)); });
}

int ql_field_shift(ql_operator* op, int axis, int way, ql_field* out, const ql_field* in) {
  return collective(__func__, op, "op", {{"axis", axis}, {"way", way}, which("out", out), which("in", in)},
                    [&] { map_quark_fields(*op, out, in, shift_of(*op, axis, way)); });
}

int ql_smear(ql_operator* op, const char* options, const ql_layout* layout, int count, void* out,
             const void* in) {
  return collective(__func__, op, "op", {meaning_of(layout), {"count", count}},
                    [&] { map_quark_arrays(*op, layout, count, out, in, smearer_of(*op, options)); });
}

int ql_field_smear(ql_operator* op, const char* options, ql_field* out, const ql_field* in) {
  return collective(__func__, op, "op", {which("out", out), which("in", in)},
                    [&] { map_quark_fields(*op, out, in, smearer_of(*op, options)); });
}
