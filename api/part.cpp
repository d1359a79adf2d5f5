#include "api/part.hpp"

#include <cmath>

namespace ql::api {

Part::Part(OperatorState& op, int code)
    : op_(op),
      dirac_(op.ready()),
      kind_(code & ~QL_DAGGER),
      dagger_((code & QL_DAGGER) != 0 ? Dagger::yes : Dagger::no),
      schur_(schur_choice(op.options())) {
  if (code < QL_M || code > QL_SCHUR_NORMAL + QL_DAGGER) refuse("{} is not a part of an operator", code);
  if (output_sites() != Sites::all && !dirac_.has_even_odd()) refuse_even_odd();
}

FieldShape Part::output(Precision precision, int sources) const {
  return dirac_.shape(precision, output_sites(), sources);
}

FieldShape Part::input(Precision precision, int sources) const {
  const bool hops = kind_ == QL_HOP_EO || kind_ == QL_HOP_OE;
  return dirac_.shape(precision, hops ? opposite(output_sites()) : output_sites(), sources);
}

void Part::apply(FieldSpan out, FieldView in) const {
  const LinearOperator matrix{dirac_, output_sites(), schur_.form, dagger_};
  switch (kind_) {
    case QL_HOP_EO:
    case QL_HOP_OE: dirac_.even_odd().hop(out, in, dagger_); break;
    case QL_SITE_EE:
    case QL_SITE_OO: dirac_.even_odd().site_term(out, in, dagger_); break;
    case QL_SITE_INVERSE_EE:
    case QL_SITE_INVERSE_OO: dirac_.even_odd().site_inverse(out, in, dagger_); break;
    case QL_NORMAL:
    case QL_SCHUR_NORMAL: {
      const LinearOperator root{dirac_, output_sites(), schur_.form, Dagger::no};
      const auto half_way = op_.workspace().borrow(in.shape());
      root.apply(half_way, in);
      root.adjoint().apply(out, half_way);
      break;
    }
    default: matrix.apply(out, in);
  }
}

void Part::stand_in(Precision precision, int sources) const {
  const Field in = Field::on_this_rank(dirac_.lattice(), input(precision, sources));
  Algebra().set(in, {{std::nan(""), in}}).run();
  apply(Field::on_this_rank(dirac_.lattice(), output(precision, sources)), in);
}

Sites Part::output_sites() const {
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

}  // namespace ql::api
