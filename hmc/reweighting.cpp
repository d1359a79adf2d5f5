// Each factor is a determinant det(1 + D)^-1, which is the mean of exp(-eta^dagger D eta) over Gaussian noise.
#include "hmc/reweighting.hpp"

#include <cmath>

#include "solvers/eigen/determinant_sign.hpp"

namespace ql {
namespace {

double mean_weight(Sea& sea, TrajectoryNoise& noise, const LinearOperator& schur, int vectors,
                   FunctionRef<double(FieldView eta)> exponent) {
  const auto eta = sea.borrow(schur.dirac.shape(Precision::f64, Sites::odd, 1));
  double sum = 0;
  for (int i = 0; i < vectors; ++i) {
    noise.fill(eta);
    sum += std::exp(-exponent(eta));
  }
  return sum / vectors;
}

/// D is mu^2 / X in the first form, and (mu^2 / X - mu^2 / (X + 2 mu^2)) / 2 in the second.
double light_weight(Sea& sea, TrajectoryNoise& noise, const Quarks& regulated, const Regulator& regulator,
                    const MonomialSolves& solves, int vectors) {
  const double mu = sea.operator_for(regulated).diagonal_parts()->coefficients().twisted_mass.odd;
  const LinearOperator physical = pseudofermion_matrix(sea.operator_for(regulator.physical));
  return mean_weight(sea, noise, physical, vectors, [&](FieldView eta) {
    const auto inverse_square = [&](const LinearOperator& schur) {
      const auto y = sea.borrow(eta.shape());
      MonomialSolver(sea, solves).solve(schur.adjoint(), y, eta, MonomialSolver::For::action);
      return mu * mu * norm2(y)[0];
    };
    const double first = inverse_square(physical);
    if (!regulator.wider) return first;
    return (first - inverse_square(pseudofermion_matrix(sea.operator_for(*regulator.wider)))) / 2;
  });
}

/// 1 + D is X^(-1/2) / R(X). The root is a second rational function, which covers the whole spectrum and is
/// exact to the tolerance.
double strange_weight(Sea& sea, TrajectoryNoise& noise, const Quarks& single, const FixedRational& fixed,
                      const MonomialSolves& solves, int vectors) {
  const LinearOperator schur = pseudofermion_matrix(sea.operator_for(single));
  const InverseRoot used = fixed.for_operator(schur.dirac);
  const InverseRoot exact = spectral_range(sea, schur).covered(solves.tolerance);
  return mean_weight(sea, noise, schur, vectors, [&](FieldView eta) {
    const auto left = apply_fractions(sea, solves, schur, exact.scale, exact.residues(), exact.poles, eta);
    const auto right =
        apply_fractions(sea, solves, schur, 1, partial_fractions(used.poles, used.zeros), used.zeros, eta);
    const Sums sums = FusedBlas().dot(left, right).dot(eta, eta).run();
    return sums.real(0)[0] / used.scale - sums.real(1)[0];
  });
}

}  // namespace

std::vector<SeaMeasurement> reweighting_factors(const Flavours& flavours, int vectors) {
  std::vector<SeaMeasurement> factors;
  const MonomialSolves& solves = flavours.solves;
  if (flavours.regulator)
    factors.push_back({"weight_light", [regulated = flavours.pair.front(), regulator = *flavours.regulator,
                                        solves, vectors](Sea& sea, TrajectoryNoise& noise) {
                         return light_weight(sea, noise, regulated, regulator, solves, vectors);
                       }});
  if (flavours.single && flavours.rational)
    factors.push_back({"weight_strange", [single = *flavours.single, fixed = *flavours.rational, solves,
                                          vectors](Sea& sea, TrajectoryNoise& noise) {
                         return strange_weight(sea, noise, single, fixed, solves, vectors);
                       }});
  return factors;
}

SeaMeasurement sign_of_determinant(const Quarks& single, const MonomialSolves& solves) {
  return {"sign", [=](Sea& sea, TrajectoryNoise&) {
            const LinearOperator schur = pseudofermion_matrix(sea.operator_for(single));
            const auto inverse = [&](FieldSpan x, FieldView b) {
              MonomialSolver(sea, solves).solve(schur, x, b, MonomialSolver::For::force);
            };
            return static_cast<double>(determinant_sign(inverse, schur.dirac.lattice(),
                                                        schur.dirac.shape(Precision::f64, Sites::odd, 1))
                                           .value_or(0));
          }};
}

}  // namespace ql
