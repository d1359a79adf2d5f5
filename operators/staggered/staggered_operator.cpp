#include "operators/staggered/staggered_operator.hpp"

#include "operators/dslash_sweep.hpp"

namespace ql {

StaggeredOperator::StaggeredOperator(const std::shared_ptr<const GaugeField>& gauge,
                                     const StaggeredParameters& parameters, StaggeredPhases phases,
                                     Compression compression)
    : lattice_(gauge->lattice()),
      links_{{{gauge, StaggeredReach::one_link, phases, compression},
              {gauge, StaggeredReach::three_links, phases, compression}}},
      workspace_(lattice_) {
  lattice_.require_sound(KernelFamily::staggered);
  set_parameters(parameters);
}

void StaggeredOperator::set_parameters(const StaggeredParameters& parameters) {
  neighbourhoods_.set_boundary(parameters.boundary);
  parameters_ = parameters;
}

void StaggeredOperator::set_role_links(const std::shared_ptr<const GaugeField>& gauge) {
  links_.back() = links_.back().from_long(gauge);
}

double StaggeredOperator::inverse() const {
  if (parameters_.diagonal == 0)
    fail(Status::singular,
         "the staggered diagonal term is zero at mass=0, so M has no Schur operator to be solved by");
  return 1 / parameters_.diagonal;
}

std::size_t StaggeredOperator::link_bytes(Precision precision) const {
  return links_.front().bytes(precision) + (terms() > 1 ? links_.back().bytes(precision) : 0);
}

Cost StaggeredOperator::cost(Kernel kernel, const FieldShape& shape) const {
  // With three colours, a Dslash has 570 or 1146 flops, and the diagonal term 12.
  const double hop_flops = terms() * abi::directions * 8 * abi::matrix_size - 2 * abi::colours;
  constexpr double axpy_flops = 4 * abi::colours;
  return {kernel == Kernel::hop ? hop_flops : (kernel == Kernel::schur ? 2 : 1) * hop_flops + axpy_flops,
          static_cast<double>(link_bytes(shape.precision)) / shape.sources +
              2.0 * static_cast<double>(block_bytes(shape.precision, abi::colours))};
}

const Neighbourhood& StaggeredOperator::neighbourhood_of(const FieldShape& target) {
  return neighbourhoods_.get({arithmetic(target.precision), target.sites, terms()}, [&]() -> Stencil& {
    std::vector<Coord> offsets = nearest_neighbours();
    if (terms() > 1)
      for (const Coord& step : nearest_neighbours()) offsets.push_back(step + step + step);
    return lattice_.stencil(target.precision, target.sites, offsets);
  });
}

Sums StaggeredOperator::sweep(FieldSpan out, double on_dslash, FieldView in, double on_x, const void* x,
                              const Fused& blas) {
  const FieldShape& shape = out.shape();
  ensure(in.shape() == shape.on(opposite(shape.sites)), "a Dslash joins the two parities of one shape");
  abi::CacheHints hints =
      choose_hints(lattice_.tuning()[shape.precision], lattice_.placement(),
                   link_bytes(shape.precision) * volume(lattice_.geometry().local), out.bytes());
  hints.stream_stores = false;
  abi::StaggeredStencil stencil{{{}, in.data(), shape.blocks(), blas.converged, hints}, terms(), {}};
  for (int i = 0; i < terms(); ++i)
    stencil.terms[i] =
        links_[i].term(shape.precision, shape.sites, on_dslash * (i == 0 ? parameters_.c1 : c3()));

  const abi::StaggeredKernels& kernels = *lattice_.backend().staggered;
  const int precision = index_of(shape.precision);
  const auto pack = [&](abi::Pack& args, const Coord&, Range records) {
    kernels.pack[precision](args, records);
  };
  return sweep_dslash(neighbourhood_of(shape), {in, abi::colours, lattice_.settings().transport, pack}, out,
                      blas, abi::StaggeredDslash{stencil, on_x, {out.data(), x, nullptr}},
                      [&](const abi::StaggeredDslash& args, int /*part*/, Range steps) {
                        kernels.dslash[precision](args, steps);
                      });
}

void StaggeredOperator::prepare(const FieldShape& shape, SchurForm) {
  for (int i = 0; i < terms(); ++i) links_[i].term(shape.precision, shape.sites, 1);
}

Sums StaggeredOperator::schur(FieldSpan out, FieldView in, SchurForm form, Dagger, const Fused& blas) {
  ensure(out.data() != in.data() && !blas.then.writes(in), "an operator does not write its input");
  const double front = form == SchurForm::symmetric ? inverse() : 1;
  const auto between = workspace_.borrow(in.shape().on(opposite(in.shape().sites)));
  sweep(between, parameters_.hopping * inverse(), in, 0, nullptr,
        {.before = blas.before, .converged = blas.converged});
  return sweep(out, -front * parameters_.hopping, between, front * parameters_.diagonal, in.data(),
               {.then = blas.then, .converged = blas.converged});
}

void StaggeredOperator::eliminate(FieldSpan out, FieldView b, Dagger dagger) {
  const Sites kept = out.shape().sites;
  sweep(out, -hopping(dagger) * inverse(), b[opposite(kept)], 1, b[kept].data());
}

void StaggeredOperator::back_substitute(FieldSpan x, Sites known, FieldView b, Dagger dagger) {
  const Sites rest = opposite(known);
  sweep(x[rest], -hopping(dagger) * inverse(), x[known], inverse(), b[rest].data());
}

}  // namespace ql
