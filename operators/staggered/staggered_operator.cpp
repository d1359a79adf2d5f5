#include "operators/staggered/staggered_operator.hpp"

namespace ql {

static_assert(SkewParts::most_force_terms <= abi::OuterProducts::most_blocks);

StaggeredOperator::StaggeredOperator(Lattice& lattice, std::shared_ptr<FatLinks> links)
    : lattice_(lattice),
      fat_(std::move(links)),
      links_{fat_->one_link_term(0), fat_->three_link_term()},
      workspace_(lattice_) {
  lattice_.require_sound(KernelFamily::staggered);
  for (int i = 0; i < abi::precisions; ++i) packers_[i].kernel = lattice_.backend().staggered->pack[i];
}

void StaggeredOperator::set_parameters(const StaggeredParameters& parameters) {
  // Nothing changes if an allocation fails.
  auto fat = parameters.improvement == fat_->improvement() ? fat_ : fat_->with(parameters.improvement);
  links_ = {fat->one_link_term(parameters.added_link),
            links_.back()->are_long() ? links_.back() : fat->three_link_term()};
  fat_ = std::move(fat);
  neighbourhoods_.set_boundary(parameters.boundary);
  parameters_ = parameters;
}

void StaggeredOperator::set_role_links(const std::shared_ptr<const GaugeField>& gauge) {
  links_.back() = fat_->long_term(gauge);
}

double StaggeredOperator::inverse() const {
  if (parameters_.diagonal == 0)
    fail(Status::singular,
         "the staggered diagonal term is zero at mass=0, so M has no Schur operator to be solved by");
  return 1 / parameters_.diagonal;
}

std::size_t StaggeredOperator::link_bytes(Precision precision) const {
  return links_.front()->bytes(precision) + (terms() > 1 ? links_.back()->bytes(precision) : 0);
}

Cost StaggeredOperator::cost(Kernel kernel, const FieldShape& shape) const {
  // With three colours, a Dslash has 570 or 1146 flops, and the diagonal term 12.
  const double hop_flops = terms() * abi::directions * 8 * abi::matrix_size - 2 * abi::colours;
  constexpr double axpy_flops = 4 * abi::colours;
  return {kernel == Kernel::hop ? hop_flops : (kernel == Kernel::schur ? 2 : 1) * hop_flops + axpy_flops,
          static_cast<double>(link_bytes(shape.precision)) / shape.sources +
              2.0 * static_cast<double>(block_bytes(shape.precision, abi::colours))};
}

const std::vector<Coord>& StaggeredOperator::offsets() const {
  static const std::vector<Coord> improved = [] {
    std::vector<Coord> both = nearest_neighbours();
    for (const Coord& step : nearest_neighbours()) both.push_back(step + step + step);
    return both;
  }();
  return terms() > 1 ? improved : nearest_neighbours();
}

const Neighbourhood& StaggeredOperator::neighbourhood(const FieldShape& out) {
  return neighbourhoods_.get({arithmetic(out.precision), out.sites, terms()}, [&]() -> Stencil& {
    return lattice_.stencil(out.precision, out.sites, offsets());
  });
}

DslashHalf<abi::StaggeredDslash> StaggeredOperator::dslash(FieldSpan out, double on_dslash, FieldView in,
                                                           double on_x, const void* x,
                                                           abi::ConvergedSources converged) {
  const FieldShape& shape = out.shape();
  ensure(in.shape() == shape.on(opposite(shape.sites)), "a Dslash joins the two parities of one shape");
  abi::StaggeredStencil stencil{{{}, in.data(), shape.blocks(), converged, {}}, terms(), {}};
  for (int i = 0; i < terms(); ++i)
    stencil.terms[i] =
        links_[i]->term(shape.precision, shape.sites, on_dslash * (i == 0 ? parameters_.c1 : c3()));
  stencil.hints = choose_hints(lattice_.tuning()[shape.precision], lattice_.placement(),
                               local_link_bytes(shape.precision), out.bytes());
  stencil.hints.stream_stores = false;
  return {neighbourhood(shape),
          {in, abi::colours, lattice_.settings().transport, packers_[index_of(shape.precision)]},
          {stencil, on_x, {out.data(), x, nullptr}}};
}

Sums StaggeredOperator::sweep(FieldSpan out, double on_dslash, FieldView in, double on_x, const void* x,
                              const Fused& blas) {
  const auto [around, faces, arguments] = dslash(out, on_dslash, in, on_x, x, blas.converged);
  const auto kernel = lattice_.backend().staggered->dslash[index_of(out.shape().precision)];
  return sweep_dslash(
      around, faces, out, blas, arguments,
      [&](const abi::StaggeredDslash& args, int /*part*/, Range steps) { kernel(args, steps); });
}

const Fusion* StaggeredOperator::fusion(FieldView out) {
  const Precision precision = out.shape().precision;
  if (lattice_.backend().staggered->fused.sweep[index_of(precision)] == nullptr) return nullptr;
  prepare(out.shape(), {});
  return fusions_.of(out, offsets(), local_link_bytes(precision));
}

Sums StaggeredOperator::there_and_back(FieldSpan out, double there, double back, FieldView in, double on_in,
                                       const Fused& blas) {
  ensure(out.data() != in.data() && !blas.then.writes(in), "an operator does not write its input");
  const auto between = workspace_.borrow(in.shape().on(opposite(in.shape().sites)));
  const void* const x = on_in != 0 ? in.data() : nullptr;
  if (const Fusion* const fused = fusion(out))
    return sweep_fused(*fused, lattice_.backend().staggered->fused,
                       dslash(between, there, in, 0, nullptr, blas.converged),
                       dslash(out, back, between, on_in, x, blas.converged), out, blas);
  sweep(between, there, in, 0, nullptr, {.before = blas.before, .converged = blas.converged});
  return sweep(out, back, between, on_in, x, {.then = blas.then, .converged = blas.converged});
}

void StaggeredOperator::prepare(const FieldShape& shape, SchurForm) {
  for (int i = 0; i < terms(); ++i) links_[i]->term(shape.precision, shape.sites, 1);
}

Sums StaggeredOperator::schur(FieldSpan out, FieldView in, SchurForm form, Dagger, const Fused& blas) {
  const double front = form == SchurForm::symmetric ? inverse() : 1;
  return there_and_back(out, parameters_.hopping * inverse(), -front * parameters_.hopping, in,
                        front * parameters_.diagonal, blas);
}

void StaggeredOperator::eliminate(FieldSpan out, FieldView b, Dagger dagger) {
  const Sites kept = out.shape().sites;
  sweep(out, -hopping(dagger) * inverse(), b[opposite(kept)], 1, b[kept].data());
}

void StaggeredOperator::back_substitute(FieldSpan x, Sites known, FieldView b, Dagger dagger) {
  const Sites rest = opposite(known);
  sweep(x[rest], -hopping(dagger) * inverse(), x[known], inverse(), b[rest].data());
}

double StaggeredOperator::skew_bound() const {
  const double one_link = parameters_.improvement.last.bound() + std::abs(parameters_.added_link);
  return abi::directions * std::abs(parameters_.hopping) *
         (std::abs(parameters_.c1) * one_link + std::abs(c3()));
}

void StaggeredOperator::add_force(QuarkForce& force, double weight, FieldView y, FieldView x) {
  for (const Sites parity : parities) add_skew_force(force, {&weight, 1}, y[parity], x[opposite(parity)]);
}

void StaggeredOperator::add_skew_force(QuarkForce& force, std::span<const double> weights, FieldView y,
                                       FieldView x) {
  // The gradient by a link from the site of y is y x^dagger, and that by a link from the site of x is -x
  // y^dagger.
  for (const double sign : {1, -1}) {
    const FieldView near = sign > 0 ? y : x;
    const FieldView far = sign > 0 ? x : y;
    abi::OuterProducts products{};
    products.near = near.data();
    products.far = far.data();
    products.blocks = near.shape().sources;
    ensure(products.blocks == std::ssize(weights) && products.blocks <= most_force_terms,
           "each pair has its weight");
    std::ranges::copy(weights, products.weights);
    const auto add_target = [&](FatLinks::By links, int first_neighbour, double factor) {
      if (factor != 0)
        products.targets[products.target_count++] = {fat_->gradient(force, links)[near.shape().sites].data(),
                                                     first_neighbour, sign * parameters_.hopping * factor};
    };
    add_target(FatLinks::By::fat, 0, parameters_.c1);
    add_target(FatLinks::By::base, 0, parameters_.c1 * parameters_.added_link);
    add_target(FatLinks::By::products, abi::directions, c3());
    const Neighbourhood& around = neighbourhood(near.shape());
    around.stencil.sweep(around.permutations,
                         {far, abi::colours, lattice_.settings().transport, packers_[index_of(Precision::f64)]},
                         [&](const abi::StencilTable& table, int, Range steps) {
                           abi::OuterProducts args = products;
                           args.table = table;
                           lattice_.backend().forces->outer_products(args, steps);
                         });
  }
}

}  // namespace ql
