#include "operators/wilson/wilson_operator.hpp"

#include "operators/quark_force.hpp"

namespace ql {

WilsonHops& WilsonOperator::hops() {
  hops_->set_boundary(parameters().boundary);
  hops_->set_spatial_weight(parameters().spatial_weight);
  return *hops_;
}

Cost WilsonOperator::cost(Kernel kernel, const FieldShape& shape) const {
  constexpr double hop_flops = WilsonHops::flops;
  constexpr double axpy_flops = 4 * abi::spinor_size;
  const auto spinor = static_cast<double>(block_bytes(shape.precision, abi::spinor_size));
  const double links = hops_->link_bytes(shape.precision) / shape.sources;
  const Cost clover = clover_cost(shape);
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
  if (clover_cost(shape).flops > 0) return clover_batches_pay(backend) ? most : 1;
  if (lattice().settings().reproducible) return 1;
  return wilson_batches_pay(backend, lattice().placement(), schur_bytes(*this, shape)) ? most : 1;
}

Identity WilsonOperator::identity() const {
  const WilsonParameters& own = parameters();
  Identity result = hops_->identity(own.boundary, {own.csw.spatial, own.csw.temporal, own.spatial_weight,
                                                   static_cast<double>(clover_term().gauge().checksum())});
  result.mass_terms = coefficients().mass;
  return result;
}

void WilsonOperator::add_force(QuarkForce& force, double weight, FieldView y, FieldView x) {
  hops().add_force(force.direct(), -parameters().hopping * weight, y, x);
  clover_term().add_force(force, weight, y, x);
}

void WilsonOperator::prepare(const FieldShape& shape, SchurForm form) {
  hops_->prepare(shape.precision);
  const FieldView like(lattice(), shape, nullptr);
  if (form == SchurForm::asymmetric) {
    term_on(like, Dagger::no);
  } else {
    inverse_on(like, Dagger::no);
  }
  inverse_on({lattice(), shape.on(opposite(shape.sites)), nullptr}, Dagger::no);
}

Sums WilsonOperator::full(FieldSpan out, FieldView in, Dagger dagger, const Fused& algebra) {
  return hops().apply({out, -parameters().hopping * one, in, term_on(in, dagger), in.data()}, dagger, algebra);
}

Sums WilsonOperator::schur(FieldSpan out, FieldView in, SchurForm form, Dagger dagger, const Fused& algebra) {
  ensure(out.data() != in.data() && !algebra.then.writes(in), "an operator does not write its input");
  const double two_hops = -parameters().hopping * parameters().hopping;
  const auto between = hops_->workspace().borrow(in.shape().on(opposite(in.shape().sites)));
  Hop first{between, inverse_on(between, dagger), in};
  Hop second{out, two_hops * one, between, one, in.data()};
  if (form == SchurForm::asymmetric) {
    second.on_x = term_on(in, dagger);
  } else if (dagger == Dagger::no) {
    second.on_hop = two_hops * inverse_on(out, dagger);
  } else {
    algebra.before.run(algebra.idle);
    diagonal_inverse(out, in, dagger);
    first.in = out;
    return hops().apply(first, second, dagger, {.then = algebra.then, .idle = algebra.idle});
  }
  return hops().apply(first, second, dagger, algebra);
}

void WilsonOperator::hop(FieldSpan out, FieldView in, Dagger dagger) { hops().apply({out, one, in}, dagger); }

void WilsonOperator::diagonal_inverse(FieldSpan out, FieldView in, Dagger dagger) {
  apply(out, inverse_on(in, dagger), in);
}

void WilsonOperator::eliminate(FieldSpan out, FieldView b, Dagger dagger) {
  const Sites kept = out.shape().sites;
  const auto between = hops_->workspace().borrow(out.shape().on(opposite(kept)));
  diagonal_inverse(between, b[opposite(kept)], dagger);
  hops().apply({out, parameters().hopping * one, between, one, b[kept].data()}, dagger);
}

void WilsonOperator::back_substitute(FieldSpan x, Sites known, FieldView b, Dagger dagger) {
  const Sites rest = opposite(known);
  const abi::DiagonalTerm inverse = inverse_on(x[rest], dagger);
  hops().apply({x[rest], parameters().hopping * inverse, x[known], inverse, b[rest].data()}, dagger);
}

}  // namespace ql
