// A part of an operator as the C API names it, such as QL_SCHUR or QL_HOP_EO | QL_DAGGER.
#pragma once

#include "operators/configured_operator.hpp"
#include "operators/linear_operator.hpp"
#include "quarkline.h"

namespace ql {

class Part {
 public:
  /// Refuses a code that names no part, and an operator that is not ready.
  Part(ConfiguredOperator& op, int code);

  /// Whether the part is M or its adjoint.
  bool is_whole() const { return kind_ == QL_M; }
  Dagger dagger() const { return dagger_; }
  FieldShape output(Precision precision, int sources) const;
  FieldShape input(Precision precision, int sources) const;

  /// Collective.
  void apply(FieldSpan out, FieldView in) const;

  /// Refuses a part that has no force.
  void require_force() const;
  /// The most sources that add_force takes at once.
  int most_force_terms() const { return hops() ? SkewParts::most_force_terms : 1; }
  /// Adds the force of the sum of weights[i] Re y_i^dagger A x_i, where A is this part. Collective.
  void add_force(QuarkForce& force, std::span<const double> weights, FieldView y, FieldView x) const;

 private:
  bool hops() const { return kind_ == QL_HOP_EO || kind_ == QL_HOP_OE; }
  bool on_walls() const { return kind_ >= QL_WALL_SOURCE; }
  Sites output_sites() const;
  void apply_square(FieldSpan out, const ShiftedSquare& square, FieldView in) const;

  ConfiguredOperator& op_;
  DiracOperator& dirac_;
  int kind_;
  Dagger dagger_;
  bool pauli_villars_;
  SchurChoice schur_;
};

}  // namespace ql
