#include "operators/part.hpp"

#include "operators/registry.hpp"

namespace ql {

Part::Part(ConfiguredOperator& op, int code)
    : op_(op),
      dirac_(op.ready()),
      kind_(code & ~(QL_DAGGER | QL_PAULI_VILLARS)),
      dagger_((code & QL_DAGGER) != 0 ? Dagger::yes : Dagger::no),
      pauli_villars_((code & QL_PAULI_VILLARS) != 0),
      schur_(schur_choice(op.options())) {
  if (kind_ < QL_M || kind_ > QL_MIDPOINT_QUARKS || (on_walls() && dagger_ == Dagger::yes))
    refuse("{} is not a part of an operator", code);
  if ((on_walls() || pauli_villars_) && dirac_.wall_parts() == nullptr)
    fail(Status::unsupported, "the walls and the Pauli-Villars operator belong to {}",
         actions_with(&Capabilities::walls));
  if (kind_ == QL_PARITY_NORMAL && dirac_.skew_parts() == nullptr) refuse_parity_normal();
  if (output_sites() != Sites::all && dirac_.even_odd_parts() == nullptr) refuse_even_odd();
}

FieldShape Part::output(Precision precision, int sources) const {
  const FieldShape shape = dirac_.shape(precision, output_sites(), sources);
  return on_walls() && kind_ != QL_WALL_SOURCE ? shape.flat() : shape;
}

FieldShape Part::input(Precision precision, int sources) const {
  const FieldShape shape = dirac_.shape(precision, hops() ? opposite(output_sites()) : output_sites(), sources);
  return kind_ == QL_WALL_SOURCE ? shape.flat() : shape;
}

void Part::apply(FieldSpan out, FieldView in) const {
  const LinearOperator matrix{dirac_, full_or_schur(output_sites(), schur_.form), dagger_};
  std::optional<ChangedMasses> heavy;
  if (pauli_villars_) heavy.emplace(*dirac_.wall_parts(), ChangedMasses::pauli_villars);
  switch (kind_) {
    case QL_HOP_EO:
    case QL_HOP_OE: dirac_.even_odd().hop(out, in, dagger_); break;
    case QL_SITE_EE:
    case QL_SITE_OO: dirac_.even_odd().diagonal_term(out, in, dagger_); break;
    case QL_SITE_INVERSE_EE:
    case QL_SITE_INVERSE_OO: dirac_.even_odd().diagonal_inverse(out, in, dagger_); break;
    case QL_NORMAL:
    case QL_SCHUR_NORMAL:
      apply_square(out, {{dirac_, full_or_schur(output_sites(), schur_.form), Dagger::no}, 0}, in);
      break;
    case QL_PARITY_NORMAL: apply_square(out, parity_normal(matrix), in); break;
    case QL_WALL_SOURCE: dirac_.wall_parts()->wall_source(out, in); break;
    case QL_WALL_QUARKS: dirac_.wall_parts()->wall_quarks(out, in); break;
    case QL_MIDPOINT_QUARKS: dirac_.wall_parts()->midpoint_quarks(out, in); break;
    default: matrix.apply(out, in);
  }
}

void Part::require_force() const {
  const bool is_staggered_hop = hops() && dirac_.skew_parts() != nullptr;
  if (kind_ != QL_M && kind_ != QL_SCHUR && !is_staggered_hop)
    refuse("a force is that of QL_M or QL_SCHUR, or of a staggered hopping term, and not of the part {}",
           kind_);
}

void Part::add_force(QuarkForce& force, std::span<const double> weights, FieldView y, FieldView x) const {
  if (hops()) {
    SkewParts& skew = *dirac_.skew_parts();
    std::vector<double> of_skew(weights.begin(), weights.end());
    for (double& weight : of_skew)
      weight /= dagger_ == Dagger::no ? skew.hopping_factor() : -skew.hopping_factor();
    return skew.add_skew_force(force, of_skew, y, x);
  }
  std::optional<ChangedMasses> heavy;
  if (pauli_villars_) heavy.emplace(*dirac_.wall_parts(), ChangedMasses::pauli_villars);
  force.add(weights[0], y, {dirac_, full_or_schur(output_sites(), schur_.form), dagger_}, x);
}

void Part::apply_square(FieldSpan out, const ShiftedSquare& square, FieldView in) const {
  const auto half_way = op_.workspace().borrow(in.shape());
  square.root.apply(half_way, in);
  FusedBlas add_shift;
  if (square.shift != 0) add_shift.set(out, {{1.0, out}, {square.shift, in}});
  square.root.adjoint().apply(out, half_way, {.then = add_shift});
}

Sites Part::output_sites() const {
  if (on_walls()) return Sites::all;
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

}  // namespace ql
