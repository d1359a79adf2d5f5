#include "operators/wilson/wilson_dslash.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/abi/forces.hpp"
#include "kernels/abi/matrices.hpp"

namespace ql {
namespace {

/// The projector with which another rank reads a face from this displacement, or the `opposite` one.
int projector_towards(const Coord& displacement, bool opposite) {
  const auto direction = std::ranges::find(nearest_neighbours(), displacement) - nearest_neighbours().begin();
  return static_cast<int>(direction) ^ (opposite ? 1 : 0);
}

}  // namespace

void SliceScratch::reserve(Lattice& lattice, const abi::FifthTerms& terms, Precision precision) {
  const std::size_t bytes = lattice.backend().mobius->scratch_bytes(terms, precision);
  if (bytes <= part_bytes_) return;
  // Each part has whole pages, so that no thread's prefetcher strays into another's part.
  constexpr std::size_t page = 4096;
  const std::size_t padded = (bytes / page + 2) * page;
  buffer_ = lattice.allocate(padded * lattice.team().parts());
  part_bytes_ = padded;
}

/// One Dslash, as a stencil and the kernels take it.
class WilsonDslash::Sweep {
 public:
  Sweep(WilsonDslash& dslash, const DslashCall& call, Order order, Dagger dagger, const Fused& blas)
      : around_(dslash.neighbourhood_of(call.out, order)), call_(call), common_weight_(dslash.common_weight_) {
    const FieldShape& shape = call.out.shape();
    ensure(call.in.shape() == shape.on(opposite(shape.sites)), "a Dslash joins the two parities of one shape");
    const FieldView links = dslash.links_in(shape.precision);
    const TemporalGauge* const temporal = dslash.gauge_in(shape.precision);
    abi::CacheHints hints = choose_hints(dslash.lattice_.tuning()[shape.precision], dslash.lattice_.placement(),
                                         links.bytes(), call.out.bytes());
    if (!blas.then.empty() || shape.precision == Precision::i16) hints.stream_stores = false;
    stencil_ = {{{}, call.in.data(), shape.blocks(), blas.converged, hints},
                links[shape.sites].data(),
                dslash.links_.rows(shape.precision),
                dagger == Dagger::yes,
                dslash.weights_,
                temporal != nullptr ? temporal->unit_links(shape.precision) : nullptr};
  }

  const Neighbourhood& around() const { return around_; }
  Faces faces() const {
    return {call_.in, abi::half_spinor_size, call_.in.lattice().settings().transport, *this};
  }

  /// Packs a face.
  void operator()(abi::Pack& args, const Coord& displacement, Range records) const {
    args.projector = projector_towards(displacement, stencil_.dagger);
    const abi::Backend& backend = call_.in.lattice().backend();
    const int precision = index_of(call_.in.shape().precision);
    if (call_.fifth && call_.fifth->on_in != 0) {
      backend.mobius->pack[precision]({args, call_.fifth->s, call_.fifth->on_in}, records);
    } else {
      backend.wilson->pack[precision](args, records);
    }
  }

  abi::WilsonDslash in_four_dimensions() const {
    return {stencil_, {common_weight_ * call_.on_dslash, call_.on_x}, {call_.out.data(), call_.x, nullptr}};
  }

  abi::MobiusDslash with_terms_in_s(abi::FifthTerms terms) const {
    terms.on_dslash.factor.diagonal *= common_weight_;
    terms.on_dslash.factor.hop *= common_weight_;
    return {stencil_, terms, {call_.out.data(), call_.x, nullptr}, {}};
  }

 private:
  const Neighbourhood& around_;
  const DslashCall& call_;
  double common_weight_;
  abi::WilsonStencil stencil_{};
};

void WilsonDslash::set_weights(const DirectionWeights& weights) {
  // The spatial weights are equal as a rule. Taking their value out of the sum leaves the kernels only the two
  // temporal neighbours to multiply. A ratio that 32 bits might not hold is avoided.
  const double first = std::abs(weights[0]);
  common_weight_ = first > 1e-6 && first < 1e6 ? weights[0] : 1;
  for (int direction = 0; direction < abi::directions; ++direction) {
    weights_.of[direction] = weights[direction] / common_weight_;
    weights_.flags[direction] = weights_.of[direction] != 1 ? abi::weighted : 0;
  }
}

Identity WilsonDslash::identity(const BoundaryPhases& boundary, std::vector<double> parameters) const {
  for (const Complex phase : boundary) parameters.insert(parameters.end(), {phase.real(), phase.imag()});
  return {links_.gauge().checksum(), std::move(parameters)};
}

const Neighbourhood& WilsonDslash::neighbourhood_of(FieldView target, Order order) {
  const FieldShape& shape = target.shape();
  const bool own_tiles = order == Order::fastest && shape.blocks() > 2;
  return neighbourhoods_.get({shape.precision, shape.sites, own_tiles ? shape.blocks() : 1}, [&]() -> Stencil& {
    OwnTiles tiles;
    // Making a stencil is collective, so all ranks must want the same tiles.
    if (own_tiles)
      tiles = choose_tiles(static_cast<std::size_t>(-lattice_.comm().maximum_of(
                               -static_cast<double>(lattice_.placement().cache_per_thread))),
                           target.tiling(), target.vector_bytes() * (shape.sites == Sites::all ? 2 : 1));
    return lattice_.stencil(shape.precision, shape.sites, nearest_neighbours(), tiles);
  });
}

Sums WilsonDslash::apply(const DslashCall& call, Dagger dagger, const Fused& blas) {
  const Sweep sweep(*this, call, Order::fastest, dagger, blas);
  const abi::Backend& backend = lattice_.backend();
  const int precision = index_of(call.out.shape().precision);
  if (!call.fifth)
    return sweep_dslash(sweep.around(), sweep.faces(), call.out, blas, sweep.in_four_dimensions(),
                        [&](const abi::WilsonDslash& args, int /*part*/, Range steps) {
                          kernels_.dslash[precision](args, steps);
                        });
  scratch_.reserve(lattice_, *call.fifth, call.out.shape().precision);
  return sweep_dslash(sweep.around(), sweep.faces(), call.out, blas, sweep.with_terms_in_s(*call.fifth),
                      [&](abi::MobiusDslash args, int part, Range steps) {
                        args.scratch = scratch_[part];
                        backend.mobius->dslash[precision](args, steps);
                      });
}

Sums WilsonDslash::apply(const DslashCall& first, const DslashCall& second, Dagger dagger, const Fused& blas) {
  ensure(first.x == nullptr && second.in.data() == first.out.data(), "the second Dslash follows on the first");
  const Precision precision = second.out.shape().precision;
  const auto& kernels = kernels_.fused;
  const Fusion* const fusion = kernels.sweep[index_of(precision)] != nullptr && !second.fifth
                                   ? fusions_.of(second.out, nearest_neighbours(), links_in(precision).bytes())
                                   : nullptr;
  if (fusion == nullptr) {
    apply(first, dagger, {.before = blas.before, .converged = blas.converged});
    return apply(second, dagger, {.then = blas.then, .converged = blas.converged});
  }

  const Sweep there(*this, first, Order::of_memory, dagger, {.converged = blas.converged});
  const Sweep back(*this, second, Order::of_memory, dagger, blas);
  return sweep_fused(*fusion, kernels, {there.around(), there.faces(), there.in_four_dimensions()},
                     {back.around(), back.faces(), back.in_four_dimensions()}, second.out, blas);
}

Sums WilsonDslash::substitute(const abi::DiagonalTerm& on_dslash, const Substitution& fields, Dagger dagger,
                              const Fused& blas) {
  const DslashCall call{fields.out, on_dslash, fields.out, {}, fields.x.data()};
  const Sweep sweep(*this, call, Order::of_memory, dagger, blas);
  abi::WilsonDslash arguments = sweep.in_four_dimensions();
  // The next steps read the result.
  arguments.stencil.hints.stream_stores = false;
  const auto kernel = kernels_.substitute[index_of(call.out.shape().precision)];
  const FusedBlas::Launch updates(blas.before, call.out, blas.converged);
  const FusedBlas::Launch launch(blas.then, call.out, blas.converged);
  lattice_.ordered_stencil().sweep(
      fields.way, sweep.around().permutations, sweep.faces(),
      [&](const abi::StencilTable& table, const abi::Partial* partials, int part, Range steps) {
        const abi::FusedBlas before = updates.arguments(part);
        const abi::FusedBlas then = launch.arguments(part);
        kernel(
            {unless_empty(before), completed(arguments, table, then), partials, fields.partner, fields.weight},
            steps);
      });
  return launch.finish();
}

void WilsonDslash::alternate_in_blocks(const DslashCall& first, const DslashCall& second, Dagger dagger,
                                       const SapSettings& sap) {
  const int leading = static_cast<int>(first.out.shape().sites);
  const std::array sweeps{Sweep(*this, leading == 0 ? first : second, Order::of_memory, dagger, {}),
                          Sweep(*this, leading == 0 ? second : first, Order::of_memory, dagger, {})};
  const std::array around{&sweeps[0].around(), &sweeps[1].around()};
  if (!block_tables_.contains(sap.block))
    lattice_.comm().together([&] {
      block_tables_[sap.block] = make_block_table({&around[0]->stencil.table(), &around[1]->stencil.table()},
                                                  first.out.tiling(), sap.block, *lattice_.backend().memory);
    });
  const BlockTable& blocks = block_tables_.at(sap.block);
  const auto kernel = kernels_.dslash[index_of(first.out.shape().precision)];
  const auto cycle = [&](const std::array<abi::StencilTable, 2>& tables) {
    std::array<abi::WilsonDslash, 2> fresh{};
    for (int parity = 0; parity < 2; ++parity) {
      fresh[parity] = sweeps[parity].in_four_dimensions();
      abi::WilsonStencil& stencil = fresh[parity].stencil;
      stencil.table = tables[parity];
      stencil.table.vectors = blocks.vectors[parity].as<std::int32_t>();
      stencil.table.neighbours = blocks.neighbours[parity].as<abi::Neighbour>();
      stencil.hints = {.prefetch = stencil.hints.prefetch, .stream_links = false, .stream_stores = false};
    }
    for (const std::vector<BlockTable::Block>& colour : blocks.colours)
      lattice_.team().for_each_part([&](int part) {
        for (auto [i, end] = lattice_.team().share(std::ssize(colour), part); i < end; ++i)
          for (int sweep = 0; sweep < sap.sweeps; ++sweep)
            for (const int parity : {leading, 1 - leading}) kernel(fresh[parity], colour[i][parity]);
      });
  };
  for (int done = 0; done < sap.cycles; ++done)
    around[0]->stencil.with_halo(
        around[0]->permutations, sweeps[0].faces(), [&](const abi::StencilTable& even) {
          around[1]->stencil.with_halo(around[1]->permutations, sweeps[1].faces(),
                                       [&](const abi::StencilTable& odd) { cycle({even, odd}); });
        });
}

void WilsonDslash::with_galerkin_kernel(const abi::DiagonalTerm& diagonal, double hopping, FieldView basis,
                                        FunctionRef<void(MultigridParts::GalerkinKernel)> work) {
  const abi::MatrixKernels& kernels = *lattice_.backend().matrices;
  const Neighbourhood& around = neighbourhood_of(basis, Order::of_memory);
  const std::vector<std::int32_t>& vectors = around.stencil.table().vectors;
  Buffer steps;
  lattice_.comm().together([&] {
    std::vector<std::int32_t> of_vector(basis.vectors());
    for (std::int32_t step = 0; step < basis.vectors(); ++step) of_vector[vectors[step]] = step;
    steps = {*lattice_.backend().memory, of_vector};
  });
  abi::WilsonOnBasis dirac{{{{}, basis.data(), basis.shape().blocks(), 0, {}},
                            links_in(Precision::f32).data(),
                            links_.rows(Precision::f32),
                            false,
                            weights_,
                            nullptr},
                           steps.as<std::int32_t>(),
                           diagonal,
                           hopping * common_weight_};
  const auto pack = [&](abi::Pack& args, const Coord&, Range records) { kernels.pack_basis(args, records); };
  // These faces are large and seldom sent, so no exchange is kept for them.
  const Buffer halo = around.stencil.halo_of({basis, abi::spinor_size, Transport::messages, pack});
  dirac.stencil.table = around.stencil.for_kernels(around.permutations);
  dirac.stencil.table.halo = halo.data();
  work([&](const abi::GalerkinTerm& term, Range bundles) { kernels.galerkin_to_lanes(term, dirac, bundles); });
}

void WilsonDslash::add_force(MatrixSpan force, double weight, FieldView y, FieldView x) {
  const abi::ForceKernels& kernels = *lattice_.backend().forces;
  const Neighbourhood& around = neighbourhood_of(x, Order::fastest);
  const MatrixView links = links_.gauge().links();
  // The backward term is the adjoint of a forward one with 1 + gamma, from y to x.
  for (const bool plus : {false, true}) {
    const FieldView far = plus ? y : x;
    abi::DslashForce arguments{.table = {},
                               .force = force.data(),
                               .links = links.data(),
                               .far = far.data(),
                               .near = (plus ? x : y).data(),
                               .blocks = x.shape().blocks(),
                               .plus = plus,
                               .weight = {}};
    for (int mu = 0; mu < axes; ++mu)
      arguments.weight[mu] = -common_weight_ * weights_.of[2 * mu + (plus ? 1 : 0)] * weight / 2;
    const auto pack = [&](abi::Pack& args, const Coord& displacement, Range records) {
      args.projector = projector_towards(displacement, plus);
      kernels.pack(args, records);
    };
    around.stencil.sweep(around.permutations, {far, abi::half_spinor_size, lattice_.settings().transport, pack},
                         [&](const abi::StencilTable& table, int, Range steps) {
                           abi::DslashForce args = arguments;
                           args.table = table;
                           kernels.dslash(args, steps);
                         });
  }
}

}  // namespace ql
