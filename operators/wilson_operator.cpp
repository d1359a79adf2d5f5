#include "operators/wilson_operator.hpp"

#include <algorithm>

namespace ql {
namespace {

constexpr abi::SiteTerm one{nullptr, 0, 1};

int direction_of(const Coord& step) {
  return static_cast<int>(std::ranges::find(nearest_neighbours(), step) - nearest_neighbours().begin());
}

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
      links_(gauge, compression),
      clover_(gauge),
      workspace_(lattice_) {
  set_parameters(parameters);
}

void WilsonOperator::set_parameters(const WilsonParameters& parameters) {
  if (parameters.boundary != parameters_.boundary) neighbours_.clear();
  parameters_ = parameters;
  clover_.set_coefficients(parameters.diagonal, -parameters.hopping * parameters.csw);
}

void WilsonOperator::set_clover_links(const std::shared_ptr<const GaugeField>& gauge) {
  clover_ = CloverTerm(gauge);
  set_parameters(parameters_);
}

Cost WilsonOperator::cost(Kernel kernel, const FieldShape& shape) {
  constexpr double hop_flops = 1320;
  constexpr double axpy_flops = 48;
  const double clover_flops = clover_.has_blocks() ? 504 : 0;
  const auto number = static_cast<double>(complex_bytes(shape.precision));
  const double spinor = number * abi::spinor_size;
  const double links = number * abi::directions * links_.rows(shape.precision) * abi::colours / shape.sources;
  const double clover = clover_.has_blocks() ? number * abi::clover_size / shape.sources : 0;
  if (kernel == Kernel::hop) return {hop_flops, links + 2 * spinor};
  if (kernel == Kernel::full) return {hop_flops + axpy_flops + clover_flops, links + clover + 2 * spinor};
  return {2 * (hop_flops + clover_flops) + axpy_flops, 2 * (links + clover) + 5 * spinor};
}

const WilsonOperator::Neighbours& WilsonOperator::neighbours_of(const FieldShape& target) {
  const std::pair key{target.precision, target.sites};
  if (const auto known = neighbours_.find(key); known != neighbours_.end()) return known->second;
  Stencil& stencil = lattice_.stencil(target.precision, target.sites, nearest_neighbours());
  return neighbours_.emplace(key, Neighbours{stencil, stencil.edges_for(parameters_.boundary)}).first->second;
}

Sums WilsonOperator::sweep(FieldSpan out, const abi::SiteTerm& on_hop, FieldView in, const Local& local,
                           Dagger dagger, const Algebra& then) {
  const FieldShape& shape = out.shape();
  ensure(in.shape() == shape.on(opposite(shape.sites)), "a hop joins the two parities of one shape");
  ensure(out.data() != in.data() && !then.writes(in), "a hop does not write its input");
  const FieldView links = links_[shape.precision];
  const Neighbours& neighbours = neighbours_of(shape);

  abi::CacheHints hints =
      choose_hints(lattice_.settings().tuning, lattice_.placement(), links.bytes(), out.bytes());
  if (!then.empty()) hints.stream_stores = false;
  const abi::WilsonKernels& kernels = *lattice_.backend().wilson;
  const auto pack = [&](abi::Pack& args, const Coord& displacement, Range records) {
    args.projector = direction_of(displacement) ^ (dagger == Dagger::yes ? 1 : 0);
    kernels.pack[slot(shape.precision)](args, records);
  };
  const Algebra::Launch launch(then, out);
  neighbours.stencil.sweep(neighbours.edges, {in, abi::half_spinor_size, lattice_.settings().transport, pack},
                           [&](const abi::Plan& plan, int part, Range steps) {
                             const abi::Algebra algebra = launch.arguments(part);
                             kernels.hop[slot(shape.precision)]({.plan = plan,
                                                                 .out = out.data(),
                                                                 .in = in.data(),
                                                                 .x = local.x,
                                                                 .links = links[shape.sites].data(),
                                                                 .link_rows = links_.rows(shape.precision),
                                                                 .blocks = shape.blocks(),
                                                                 .dagger = dagger == Dagger::yes,
                                                                 .on_hop = on_hop,
                                                                 .on_x = local.term,
                                                                 .then = then.empty() ? nullptr : &algebra,
                                                                 .hints = hints},
                                                                steps);
                           });
  return launch.finish();
}

// The site term is Hermitian, so below only H takes the dagger.

Sums WilsonOperator::full(FieldSpan out, FieldView in, Dagger dagger, const Algebra& then) {
  return sweep(out, -parameters_.hopping * one, in, {term_on(in), in.data()}, dagger, then);
}

Sums WilsonOperator::schur(FieldSpan out, FieldView in, SchurForm form, Dagger dagger, const Algebra& then) {
  const double two_hops = -parameters_.hopping * parameters_.hopping;
  const auto between = workspace_.borrow(in.shape().on(opposite(in.shape().sites)));
  if (form == SchurForm::symmetric && dagger == Dagger::yes) {
    site_inverse(out, in, dagger);
    sweep(between, inverse_on(between), out, {}, dagger);
    return sweep(out, two_hops * one, between, {one, in.data()}, dagger, then);
  }
  sweep(between, inverse_on(between), in, {}, dagger);
  if (form == SchurForm::symmetric)
    return sweep(out, two_hops * inverse_on(out), between, {one, in.data()}, dagger, then);
  return sweep(out, two_hops * one, between, {term_on(in), in.data()}, dagger, then);
}

void WilsonOperator::hop(FieldSpan out, FieldView in, Dagger dagger) { sweep(out, one, in, {}, dagger); }

void WilsonOperator::site_term(FieldSpan out, FieldView in, Dagger /*dagger*/) {
  apply_site(out, term_on(in), in);
}

void WilsonOperator::site_inverse(FieldSpan out, FieldView in, Dagger /*dagger*/) {
  apply_site(out, inverse_on(in), in);
}

void WilsonOperator::eliminate(FieldSpan out, FieldView b, Dagger dagger) {
  const Sites kept = out.shape().sites;
  const auto between = workspace_.borrow(out.shape().on(opposite(kept)));
  site_inverse(between, b[opposite(kept)], dagger);
  sweep(out, parameters_.hopping * one, between, {one, b[kept].data()}, dagger);
}

void WilsonOperator::back_substitute(FieldSpan x, Sites known, FieldView b, Dagger dagger) {
  const Sites rest = opposite(known);
  const abi::SiteTerm inverse = inverse_on(x[rest]);
  sweep(x[rest], parameters_.hopping * inverse, x[known], {inverse, b[rest].data()}, dagger);
}

}  // namespace ql
