// The Wilson operator with symmetric successive over-relaxation.
#include <cmath>

#include "operators/wilson/wilson_operator.hpp"

namespace ql {

namespace {

/// The parameter w of SsorParts. For light quarks the iterations vary by a tenth between 1.25 and 1.5, and grow
/// quickly beyond that.
constexpr double relaxation = 1.35;
/// An iteration moves 2.3 times the bytes of one with the Schur operator. Up to this share of reversed links,
/// it saves at least that factor in iterations.
constexpr double most_reversed_share = 0.23;
/// Quarks with a larger kappa are light only on links so disordered that SSOR needs more iterations, not fewer.
constexpr double largest_kappa = 0.175;

}  // namespace

SsorParts::Prospect WilsonOperator::ssor_prospect() {
  Lattice& grid = lattice();
  // The order of the sites depends on the threads and ranks.
  if (grid.settings().reproducible || grid.backend().wilson->substitute[index_of(Precision::f32)] == nullptr ||
      !parameters().twisted_mass.is_zero() || parameters().flavour_mixing)
    return Prospect::impossible;
  const double reversed = grid.comm().maximum_of(grid.ordered_stencil().reversed_share().value_or(HUGE_VAL));
  if (reversed > 1) return Prospect::impossible;
  return kappa() <= largest_kappa && reversed <= most_reversed_share ? Prospect::faster : Prospect::slower;
}

Sums WilsonOperator::substitute(const Substitution& fields, Dagger dagger, const Fused& blas) {
  return dslash().substitute(relaxation * parameters().hopping * inverse_on(fields.out, dagger), fields, dagger,
                             blas);
}

Sums WilsonOperator::ssor(FieldSpan out, FieldView in, Dagger dagger, const Fused& blas) {
  ensure(out.data() != in.data() && !blas.then.writes(in), "an operator does not write its input");
  // This is Eisenstat's trick. Because w (1 - L - U) is (1 - w L) + (1 - w U) + w - 2, the result is y + z,
  // with y = (1 - w U)^-1 in and z = (1 - w L)^-1 (in + (w - 2) y). It takes no more hopping terms than M does.
  const auto z = dslash_->workspace().borrow(in.shape());
  substitute({SweepDirection::backward, out, in}, dagger, {.before = blas.before, .converged = blas.converged});
  return substitute({SweepDirection::forward, z, in, out.data(), relaxation - 2}, dagger,
                    {.then = blas.then, .converged = blas.converged});
}

void WilsonOperator::to_ssor_source(FieldSpan b, Dagger dagger) {
  apply(b, relaxation * inverse_on(b, dagger), b);
  substitute({SweepDirection::forward, b, b}, dagger);
}

void WilsonOperator::from_ssor_unknown(FieldSpan y, Dagger dagger) {
  substitute({SweepDirection::backward, y, y}, dagger);
}

}  // namespace ql
