#include "solvers/system.hpp"

#include <cmath>

namespace ql {

void require_deflatable(const SolverSettings& settings) {
  if (settings.method == Method::bicgstab || settings.method == Method::multigrid ||
      settings.method == Method::sap)
    refuse("low modes are deflated with method=cg or block-cg");
}

LinearOperator matrix_of(DiracOperator& dirac, const SolverSettings& settings, Tally* tally) {
  return {dirac, full_or_schur(settings.sites(), settings.schur.form), settings.dagger, tally};
}

ShiftedSquare square_of(const LinearOperator& matrix, const SolverSettings& settings) {
  return settings.system == System::parity_normal ? parity_normal(matrix) : ShiftedSquare{matrix, 0};
}

Posed posed(const LinearOperator& matrix, const SolverSettings& settings) {
  if (settings.is_normal()) {
    const ShiftedSquare square = square_of(matrix, settings);
    return {square.root, square.shift};
  }
  const SkewParts* const parts = matrix.dirac.skew_parts();
  if (matrix.sites() == Sites::all || parts == nullptr || parts->diagonal() == 0 ||
      settings.method == Method::bicgstab)
    return {matrix, {}};
  if (matrix.schur_form() == SchurForm::symmetric) return {matrix.hopping(1 / parts->diagonal()), 1};
  const double size = std::abs(parts->diagonal());
  return {matrix.hopping(1 / std::sqrt(size)), size, parts->diagonal() < 0};
}

bool is_reduced(const Posed& system) {
  return !system.shift && system.matrix.sites() == Sites::all &&
         system.matrix.dirac.even_odd_parts() != nullptr;
}

Posed reduced(const Posed& system, const SolverSettings& settings) {
  const LinearOperator& full = system.matrix;
  return posed({full.dirac, SchurOperator{settings.schur.parity}, full.dagger, full.tally}, settings);
}

bool is_right_preconditioned(const Posed& system, const SolverSettings& settings) {
  const LinearOperator& matrix = system.matrix;
  return !system.shift && matrix.schur_form() == SchurForm::asymmetric && matrix.dagger == Dagger::no &&
         settings.method != Method::bicgstab && settings.low_modes != LowModes::given &&
         matrix.dirac.even_odd().has_right_preconditioner();
}

Posed iterated(DiracOperator& dirac, const SolverSettings& settings) {
  const Posed named = posed(matrix_of(dirac, settings), settings);
  Posed system = is_reduced(named) ? reduced(named, settings) : named;
  if (is_right_preconditioned(system, settings))
    system.matrix.kind = SchurOperator{system.matrix.sites(), SchurForm::right_preconditioned};
  return system;
}

}  // namespace ql
