#include "operators/wilson_operator.hpp"

namespace ql {
namespace {

constexpr abi::SiteTerm one{nullptr, 0, 1, 0, nullptr};

void apply_site(FieldSpan out, const abi::SiteTerm& term, FieldView in) {
  ensure(out.shape() == in.shape(), "a site term keeps its shape");
  const auto kernel = out.lattice().backend().wilson->site[slot(out.shape().precision)];
  const abi::WilsonSite args{out.data(), in.data(), out.shape().blocks(), term};
  for_each_range(out, [&](int, Range vectors) { kernel(args, vectors); });
}

}  // namespace

WilsonOperator::WilsonOperator(const std::shared_ptr<const GaugeField>& gauge,
                               const WilsonParameters& parameters, Compression compression)
    : lattice_(gauge->lattice()),
      parameters_(parameters),
      hops_(gauge, compression),
      clover_(gauge),
      workspace_(lattice_) {
  set_parameters(parameters);
}

void WilsonOperator::set_parameters(const WilsonParameters& parameters) {
  hops_.set_boundary(parameters.boundary);
  hops_.set_spatial_weight(parameters.spatial_weight);
  parameters_ = parameters;
  clover_.set_coefficients(parameters.diagonal, parameters.twist, -parameters.hopping, parameters.csw);
}

void WilsonOperator::set_clover_links(const std::shared_ptr<const GaugeField>& gauge) {
  clover_ = CloverTerm(gauge);
  set_parameters(parameters_);
}

Cost WilsonOperator::cost(Kernel kernel, const FieldShape& shape) const {
  constexpr double hop_flops = 1320;
  constexpr double axpy_flops = 48;
  const double clover_flops = clover_.has_blocks() ? 504 : 0;
  const auto bytes = [&](int numbers) { return static_cast<double>(block_bytes(shape.precision, numbers)); };
  const double spinor = bytes(abi::spinor_size);
  const double links = bytes(abi::directions * hops_.link_rows(shape.precision) * abi::colours) / shape.sources;
  const double clover = clover_.has_blocks() ? bytes(abi::clover_size) / shape.sources : 0;
  if (kernel == Kernel::hop) return {hop_flops, links + 2 * spinor};
  if (kernel == Kernel::full) return {hop_flops + axpy_flops + clover_flops, links + clover + 2 * spinor};
  return {2 * (hop_flops + clover_flops) + axpy_flops, links + 2 * clover + 2 * spinor};
}

Precision WilsonOperator::fastest_precision(const FieldShape& shape) const {
  const double bytes = cost(Kernel::schur, shape.in(Precision::f32)).bytes * shape.sources *
                       static_cast<double>(volume(lattice_.geometry().local)) / 2;
  // The choice must not depend on the ranks or threads.
  if (lattice_.settings().reproducible) return Precision::f32;
  const bool narrow = sixteen_bits_pay(lattice_.backend(), lattice_.placement(), bytes);
  return lattice_.comm().maximum_of(narrow ? 0 : 1) == 0 ? Precision::i16 : Precision::f32;
}

void WilsonOperator::prepare(const FieldShape& shape, SchurForm form) {
  hops_.prepare(shape.precision);
  if (form == SchurForm::asymmetric) {
    clover_.term(shape.precision, shape.sites, Dagger::no);
  } else {
    clover_.inverse(shape.precision, shape.sites, Dagger::no);
  }
  clover_.inverse(shape.precision, opposite(shape.sites), Dagger::no);
}

Sums WilsonOperator::full(FieldSpan out, FieldView in, Dagger dagger, const Fused& algebra) {
  algebra.before.run();
  return hops_.apply({out, -parameters_.hopping * one, in, term_on(in, dagger), in.data()}, dagger,
                     algebra.then);
}

Sums WilsonOperator::schur(FieldSpan out, FieldView in, SchurForm form, Dagger dagger, const Fused& algebra) {
  ensure(out.data() != in.data() && !algebra.then.writes(in), "an operator does not write its input");
  const double two_hops = -parameters_.hopping * parameters_.hopping;
  const auto between = workspace_.borrow(in.shape().on(opposite(in.shape().sites)));
  Hop first{between, inverse_on(between, dagger), in};
  Hop second{out, two_hops * one, between, one, in.data()};
  if (form == SchurForm::asymmetric) {
    second.on_x = term_on(in, dagger);
  } else if (dagger == Dagger::no) {
    second.on_hop = two_hops * inverse_on(out, dagger);
  } else {
    algebra.before.run();
    site_inverse(out, in, dagger);
    first.in = out;
    return hops_.apply(first, second, dagger, {.then = algebra.then});
  }
  return hops_.apply(first, second, dagger, algebra);
}

void WilsonOperator::hop(FieldSpan out, FieldView in, Dagger dagger) { hops_.apply({out, one, in}, dagger); }

void WilsonOperator::site_term(FieldSpan out, FieldView in, Dagger dagger) {
  apply_site(out, term_on(in, dagger), in);
}

void WilsonOperator::site_inverse(FieldSpan out, FieldView in, Dagger dagger) {
  apply_site(out, inverse_on(in, dagger), in);
}

void WilsonOperator::eliminate(FieldSpan out, FieldView b, Dagger dagger) {
  const Sites kept = out.shape().sites;
  const auto between = workspace_.borrow(out.shape().on(opposite(kept)));
  site_inverse(between, b[opposite(kept)], dagger);
  hops_.apply({out, parameters_.hopping * one, between, one, b[kept].data()}, dagger);
}

void WilsonOperator::back_substitute(FieldSpan x, Sites known, FieldView b, Dagger dagger) {
  const Sites rest = opposite(known);
  const abi::SiteTerm inverse = inverse_on(x[rest], dagger);
  hops_.apply({x[rest], parameters_.hopping * inverse, x[known], inverse, b[rest].data()}, dagger);
}

}  // namespace ql
