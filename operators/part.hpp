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

  /// Adds the force of weight Re y^dagger A x, where A is this part. Refuses any part but M and the Schur
  /// operator. Collective.
  void add_force(QuarkForce& force, double weight, FieldView y, FieldView x) const;

 private:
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
