// Operators, and their parts applied to hosts' arrays and to resident fields.
#include <cmath>

#include "api/call.hpp"
#include "base/text.hpp"

using namespace ql;
using namespace ql::api;

namespace {

/// One of the header's parts, for one operator.
class Part {
 public:
  Part(OperatorState& op, int code)
      : op_(op),
        dirac_(op.ready()),
        kind_(code & ~QL_DAGGER),
        dagger_((code & QL_DAGGER) != 0 ? Dagger::yes : Dagger::no),
        schur_(schur_choice(op.options)) {
    if (code < QL_M || code > QL_SCHUR_NORMAL + QL_DAGGER) refuse("{} is not a part of an operator", code);
  }

  FieldShape output(Precision precision, int sources) const {
    return dirac_.shape(precision, output_sites(), sources);
  }
  FieldShape input(Precision precision, int sources) const {
    const bool hops = kind_ == QL_HOP_EO || kind_ == QL_HOP_OE;
    return dirac_.shape(precision, hops ? opposite(output_sites()) : output_sites(), sources);
  }

  void apply(FieldSpan out, FieldView in) const {
    const LinearOperator matrix{dirac_, output_sites(), schur_.form, dagger_};
    switch (kind_) {
      case QL_HOP_EO:
      case QL_HOP_OE: dirac_.hop(out, in, dagger_); break;
      case QL_SITE_EE:
      case QL_SITE_OO: dirac_.site_term(out, in, dagger_); break;
      case QL_SITE_INVERSE_EE:
      case QL_SITE_INVERSE_OO: dirac_.site_inverse(out, in, dagger_); break;
      case QL_NORMAL:
      case QL_SCHUR_NORMAL: {
        const LinearOperator root{dirac_, output_sites(), schur_.form, Dagger::no};
        const auto half_way = op_.workspace.borrow(in.shape());
        root.apply(half_way, in);
        root.adjoint().apply(out, half_way);
        break;
      }
      default: matrix.apply(out, in);
    }
  }

  /// Takes part in the halo exchanges of an application whose own arguments were bad. It sends NaN, so that no
  /// neighbour is left waiting or with a plausible wrong result.
  /// Its fields are allocated by this rank alone, since the others allocate none.
  void stand_in(Precision precision, int sources) const {
    const Field in = Field::on_this_rank(dirac_.lattice(), input(precision, sources));
    Algebra().set(in, {{std::nan(""), in}}).run();
    apply(Field::on_this_rank(dirac_.lattice(), output(precision, sources)), in);
  }

 private:
  Sites output_sites() const {
    switch (kind_) {
      case QL_M:
      case QL_NORMAL: return Sites::all;
      case QL_HOP_EO: return dagger_ == Dagger::no ? Sites::even : Sites::odd;
      case QL_HOP_OE: return dagger_ == Dagger::no ? Sites::odd : Sites::even;
      case QL_SITE_EE:
      case QL_SITE_INVERSE_EE: return Sites::even;
      case QL_SITE_OO:
      case QL_SITE_INVERSE_OO: return Sites::odd;
      default: return schur_.parity;
    }
  }

  OperatorState& op_;
  DiracOperator& dirac_;
  int kind_;
  Dagger dagger_;
  SchurChoice schur_;
};

}  // namespace

int ql_operator_create(ql_operator** out, ql_gauge* gauge, const char* options) {
  clear(out);
  return call(__func__, [&] {
    const auto& owner = required(gauge, "gauge").lattice;
    const Options given = creation_options(*owner, options::dirac, options, out);
    check_consistent(given);
    *out = new ql_operator{owner, std::make_shared<OperatorState>(gauge->gauge, given)};
  });
}

int ql_operator_set(ql_operator* op, const char* key, double value) {
  return call(__func__, [&] {
    OperatorState& state = *required(op, "op").state;
    Options changed = with_number(*op->lattice, state.options, key, value);
    if (changed.has("mass") && changed.has("kappa"))
      changed.unset(state.options.has("mass") ? "mass" : "kappa");
    check_consistent(changed);
    state.options = changed;
    state.parameters_current = false;
  });
}

int ql_operator_set_links(ql_operator* op, const char* role, ql_gauge* gauge) {
  return call(__func__, [&] {
    const Lattice& lattice = *required(op, "op").lattice;
    lattice.comm().together([&] {
      sibling(lattice, gauge, "gauge");
      if (lowered(trimmed(&required(role, "role"))) != "clover" || !op->state->options.is("action", "clover"))
        refuse("action={} has no links in the role '{}'; action=clover has the role clover",
               op->state->options.text("action"), printable(role));
    });
    op->state->wilson.set_clover_links(gauge->gauge);
  });
}

int ql_apply(ql_operator* op, int part, const ql_layout* layout, int count, void* out, const void* in) {
  return call(__func__, [&] {
    const Lattice& lattice = *required(op, "op").lattice;
    const Part chosen(*op->state, part);
    require_count(count);
    const FieldShape shape = chosen.input(Precision::f64, 1);
    const auto source = op->state->workspace.borrow(shape);
    const auto result = op->state->workspace.borrow(chosen.output(Precision::f64, 1));
    HostLayout host;
    std::size_t bytes = 0;
    const auto check = [&] {
      host = layout_of(lattice, layout);
      bytes = host_bytes(lattice, shape, host);
      require_array(out, "out");
      require_array(in, "in");
      if (out != in) require_apart(out, count * bytes, in, count * bytes);
    };
    check_alone(lattice, check, [&] {
      for (int i = 0; i < count; ++i) chosen.stand_in(Precision::f64, 1);
    });

    for (int i = 0; i < count; ++i) {
      import_field(source, host, static_cast<const std::byte*>(in) + i * bytes);
      chosen.apply(result, source);
      export_field(result, host, static_cast<std::byte*>(out) + i * bytes);
    }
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
