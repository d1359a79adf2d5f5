#include "hmc/monomials/rational_solves.hpp"

#include "lattice/field/random.hpp"
#include "solvers/eigen/spectrum.hpp"

namespace ql {

InverseRoot FixedRational::for_operator(DiracOperator& dirac) const {
  const double unit = 2 * dirac.diagonal_parts()->coefficients().hopping;
  return InverseRoot::with_poles(std::norm(unit * least), std::norm(unit * most), poles);
}

SpectralRange spectral_range(Sea& sea, const LinearOperator& schur) {
  const FineMatrix square{schur, true, sea.solver().workspace()};
  const auto start = sea.borrow(square.shape(Precision::f64));
  fill_gaussian(start, 0, RandomUse::start_vector);
  SpectrumEstimate estimate(square, start, square.workspace);
  return {estimate.lowest(), estimate.bound()};
}

Workspace::Loan apply_fractions(Sea& sea, const MonomialSolves& solves, const LinearOperator& schur,
                                double constant, const std::vector<double>& residues,
                                const std::vector<double>& poles, FieldView b) {
  const auto solutions = MonomialSolver(sea, solves).solve_shifts(schur, poles, b, MonomialSolver::For::action);
  auto sum = sea.borrow(b.shape());
  std::vector<FusedBlas::Term> terms{{constant, b}};
  for (std::size_t l = 0; l < poles.size(); ++l) terms.emplace_back(residues[l], solutions[l]);
  FusedBlas().set(sum, terms).run();
  return sum;
}

}  // namespace ql
