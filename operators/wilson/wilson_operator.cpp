#include "operators/wilson/wilson_operator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "operators/quark_force.hpp"

namespace ql {

WilsonDslash& WilsonOperator::dslash() {
  dslash_->set_boundary(parameters().boundary);
  dslash_->set_weights(parameters().weights);
  return *dslash_;
}

Cost WilsonOperator::cost(Kernel kernel, const FieldShape& shape) const {
  const double flavours = shape.ls;
  const double hop_flops = flavours * WilsonDslash::flops;
  const double axpy_flops = flavours * 4 * abi::spinor_size;
  const double spinor = flavours * static_cast<double>(block_bytes(shape.precision, abi::spinor_size));
  const double links = dslash_->link_bytes(shape.precision) / shape.sources;
  Cost clover = clover_cost(shape);
  clover.flops *= flavours;
  if (kernel == Kernel::hop) return {hop_flops, links + 2 * spinor};
  if (kernel == Kernel::full) return {hop_flops + axpy_flops + clover.flops, links + clover.bytes + 2 * spinor};
  return {2 * (hop_flops + clover.flops) + axpy_flops, links + 2 * clover.bytes + 2 * spinor};
}

Precision WilsonOperator::fastest_precision(const FieldShape& shape) const {
  return narrow_if_it_pays(*this, shape);
}

int WilsonOperator::fastest_batch(const FieldShape& shape) const {
  // More sources crowd each other out of the caches.
  constexpr int most = 4;
  const abi::Backend& backend = lattice().backend();
  if (clover_cost(shape).flops > 0) return clover_batches_pay(backend) ? most / shape.ls : 1;
  if (lattice().settings().reproducible) return 1;
  return wilson_batches_pay(backend, lattice().placement(), schur_bytes(*this, shape)) ? most / shape.ls : 1;
}

Identity WilsonOperator::identity() const {
  const WilsonParameters& own = parameters();
  std::vector numbers{own.diagonal,     own.twisted_mass.mean(),
                      own.hopping,      own.csw.spatial,
                      own.csw.temporal, static_cast<double>(clover_term().gauge().checksum())};
  numbers.insert(numbers.end(), own.weights.begin(), own.weights.end());
  numbers.insert(numbers.end(),
                 {own.cf, own.cf_end, static_cast<double>(own.clover_form), own.flavour_mixing.value_or(0)});
  return dslash_->identity(own.boundary, std::move(numbers));
}

MultigridParts* WilsonOperator::multigrid_parts() {
  if (parameters().flavour_mixing) return nullptr;
  for (int direction = 0; direction < abi::directions; direction += 2)
    if (parameters().weights[direction] != parameters().weights[direction + 1]) return nullptr;
  return this;
}

double WilsonOperator::kappa() const {
  const WilsonParameters& own = parameters();
  const double mean_weight = std::reduce(own.weights.begin(), own.weights.end()) / abi::directions;
  return own.diagonal != 0 ? std::abs(own.hopping * mean_weight / own.diagonal) : HUGE_VAL;
}

void WilsonOperator::set_twisted_masses(TwistedMasses masses) {
  WilsonParameters changed = parameters();
  changed.twisted_mass = masses;
  set_parameters(changed);
}

void WilsonOperator::relax(FieldSpan x, FieldView b, Dagger dagger) {
  const auto between = dslash_->workspace().borrow(x.shape().on(opposite(x.shape().sites)));
  const double two_hops = parameters().hopping * parameters().hopping;
  dslash().apply({between, inverse_on(between, dagger), x},
                 {x, two_hops * inverse_on(x, dagger), between, one, b.data()}, dagger, {});
}

void WilsonOperator::relax_in_blocks(FieldSpan x, FieldView b, Dagger dagger, const SapSettings& sap) {
  const auto other = dslash_->workspace().borrow(x.shape().on(opposite(x.shape().sites)));
  const DslashCall there{other, parameters().hopping * inverse_on(other, dagger), x};
  dslash().apply(there, dagger);
  dslash().alternate_in_blocks({x, parameters().hopping * inverse_on(x, dagger), other, one, b.data()}, there,
                               dagger, sap);
}

void WilsonOperator::with_galerkin_kernel(FieldView basis, FunctionRef<void(GalerkinKernel)> work) {
  dslash().with_galerkin_kernel(
      clover_term().hermitian_term(Precision::f32, Sites::all, gauge_in(Precision::f32)), -parameters().hopping,
      basis, work);
}

std::optional<MassShift> WilsonOperator::shift_since(const Identity& earlier) const {
  // M = diagonal + i twisted_mass gamma5 - hopping (C + H), and these are the first three parameters.
  const Identity now = identity();
  if (now.links != earlier.links || !std::equal(now.parameters.begin() + 3, now.parameters.end(),
                                                earlier.parameters.begin() + 3, earlier.parameters.end()))
    return {};
  const double diagonal = earlier.parameters[0];
  const double twisted_mass = earlier.parameters[1];
  const double hopping = earlier.parameters[2];
  if (hopping == 0) return {};
  const WilsonParameters& own = parameters();
  const double scale = own.hopping / hopping;
  // The mass also enters the exponent.
  if (own.clover_form == CloverForm::exponential && own.diagonal != scale * diagonal) return {};
  return MassShift{scale, own.diagonal - scale * diagonal, own.twisted_mass.mean() - scale * twisted_mass};
}

void WilsonOperator::add_force(QuarkForce& force, double weight, FieldView y, FieldView x) {
  dslash().add_force(force.direct(), -parameters().hopping * weight, y, x);
  clover_term().add_force(force, weight, y, x);
}

void WilsonOperator::prepare(const FieldShape& shape, SchurForm form) {
  dslash_->prepare(shape.precision);
  const FieldView like(lattice(), shape, nullptr);
  if (form == SchurForm::asymmetric) {
    term_on(like, Dagger::no);
  } else {
    inverse_on(like, Dagger::no);
  }
  inverse_on({lattice(), shape.on(opposite(shape.sites)), nullptr}, Dagger::no);
}

Sums WilsonOperator::full(FieldSpan out, FieldView in, Dagger dagger, const Fused& blas) {
  const auto on = [&](Sites sites) {
    return DslashCall{out[sites], -parameters().hopping * one, in[opposite(sites)], term_on(in[sites], dagger),
                      in[sites].data()};
  };
  if (parameters().twisted_mass.is_uniform()) return dslash().apply(on(Sites::all), dagger, blas);
  blas.before.run(blas.converged);
  for (const Sites parity : parities) dslash().apply(on(parity), dagger, {.converged = blas.converged});
  return blas.then.run(blas.converged);
}

Sums WilsonOperator::schur(FieldSpan out, FieldView in, SchurForm form, Dagger dagger, const Fused& blas) {
  ensure(out.data() != in.data() && !blas.then.writes(in), "an operator does not write its input");
  const double two_hops = -parameters().hopping * parameters().hopping;
  const auto between = dslash_->workspace().borrow(in.shape().on(opposite(in.shape().sites)));
  DslashCall first{between, inverse_on(between, dagger), in};
  DslashCall second{out, two_hops * one, between, one, in.data()};
  if (form == SchurForm::asymmetric) {
    second.on_x = term_on(in, dagger);
  } else if (dagger == Dagger::no) {
    second.on_dslash = two_hops * inverse_on(out, dagger);
  } else {
    blas.before.run(blas.converged);
    diagonal_inverse(out, in, dagger);
    first.in = out;
    return dslash().apply(first, second, dagger, {.then = blas.then, .converged = blas.converged});
  }
  return dslash().apply(first, second, dagger, blas);
}

void WilsonOperator::hop(FieldSpan out, FieldView in, Dagger dagger) { dslash().apply({out, one, in}, dagger); }

void WilsonOperator::diagonal_inverse(FieldSpan out, FieldView in, Dagger dagger) {
  apply(out, inverse_on(in, dagger), in);
}

void WilsonOperator::eliminate(FieldSpan out, FieldView b, Dagger dagger) {
  const Sites kept = out.shape().sites;
  const auto between = dslash_->workspace().borrow(out.shape().on(opposite(kept)));
  diagonal_inverse(between, b[opposite(kept)], dagger);
  dslash().apply({out, parameters().hopping * one, between, one, b[kept].data()}, dagger);
}

void WilsonOperator::back_substitute(FieldSpan x, Sites known, FieldView b, Dagger dagger) {
  const Sites rest = opposite(known);
  const abi::DiagonalTerm inverse = inverse_on(x[rest], dagger);
  dslash().apply({x[rest], parameters().hopping * inverse, x[known], inverse, b[rest].data()}, dagger);
}

}  // namespace ql
