#include "operators/wilson/wilson_dslash.hpp"

#include <algorithm>

#include "kernels/abi/forces.hpp"

namespace ql {
namespace {

/// Of the leg along which a face is read, if `opposite` with the other sign.
int projector_towards(const Coord& displacement, bool opposite) {
  const auto direction = std::ranges::find(nearest_neighbours(), displacement) - nearest_neighbours().begin();
  return static_cast<int>(direction) ^ (opposite ? 1 : 0);
}

}  // namespace

void SliceScratch::reserve(Lattice& lattice, const FieldShape& shape) {
  const Precision precision = arithmetic(shape.precision);
  const Tiling& tiling = lattice.tiling(precision);
  // Enough to keep a device busy, which goes through a larger field in turns.
  constexpr std::int64_t most_rows = 8192;
  const std::int64_t vectors = FieldView(lattice, shape, nullptr).vectors();
  rows_ = lattice.device() != nullptr
              ? shape.sources * static_cast<int>(std::min(vectors, most_rows / shape.sources))
              : 1;
  const std::size_t bytes = block_bytes(precision, abi::spinor_size) * tiling.lanes() * 2 * shape.depth * rows_;
  if (bytes <= part_bytes_) return;
  // Whole pages, so that no thread's prefetcher strays into another's part.
  constexpr std::size_t page = 4096;
  const std::size_t padded = (bytes / page + 2) * page;
  buffer_ = lattice.allocate(padded * lattice.team().parts());
  part_bytes_ = padded;
}

/// One hop, as a stencil and the kernels take it.
class WilsonDslash::Sweep {
 public:
  Sweep(WilsonDslash& dslash, const DslashCall& hop, Order order, Dagger dagger, const FusedBlas& then,
        abi::ConvergedSources converged)
      : neighbourhoods_(dslash.neighbourhood_of(hop.out, order)), in_(hop.in), fifth_(hop.fifth) {
    const FieldShape& shape = hop.out.shape();
    ensure(in_.shape() == shape.on(opposite(shape.sites)), "a hop joins the two parities of one shape");
    ensure(hop.out.data() != in_.data() && !then.writes(in_), "a hop does not write its input");
    const FieldView links = dslash.links_[shape.precision];
    abi::CacheHints hints = choose_hints(dslash.lattice_.tuning()[shape.precision], dslash.lattice_.placement(),
                                         links.bytes(), hop.out.bytes());
    if (!then.empty() || shape.precision == Precision::i16) hints.stream_stores = false;
    arguments_ = {.table = {},
                  .out = hop.out.data(),
                  .in = in_.data(),
                  .x = hop.x,
                  .links = links[shape.sites].data(),
                  .link_rows = dslash.links_.rows(shape.precision),
                  .blocks = shape.blocks(),
                  .converged = converged,
                  .dagger = dagger == Dagger::yes,
                  .spatial_weight = dslash.spatial_weight_,
                  .on_dslash = hop.on_dslash,
                  .on_x = hop.on_x,
                  .then = nullptr,
                  .hints = hints,
                  .partials = nullptr,
                  .accumulators = nullptr};
  }

  Stencil& stencil() const { return neighbourhoods_.stencil; }
  const PhasedPermutations& permutations() const { return neighbourhoods_.permutations; }
  Faces faces() const { return {in_, abi::half_spinor_size, in_.lattice().settings().transport, *this}; }

  /// Packs a face.
  void operator()(abi::Pack& args, const Coord& displacement, Range records) const {
    args.projector = projector_towards(displacement, arguments_.dagger);
    const abi::Backend& backend = in_.lattice().backend();
    if (fifth_) {
      backend.mobius->pack[index_of(in_.shape().precision)]({args, fifth_->s, fifth_->on_in}, records);
    } else {
      backend.wilson->pack[index_of(in_.shape().precision)](args, records);
    }
  }

  abi::WilsonDslash arguments(const abi::StencilTable& table, const abi::FusedBlas* then = nullptr) const {
    abi::WilsonDslash all = arguments_;
    all.table = table;
    all.then = then;
    return all;
  }

  void collect_in(const Buffer& accumulators, const abi::Partial* partials) {
    arguments_.accumulators = accumulators.data();
    arguments_.partials = partials;
  }

 private:
  const Neighbourhood& neighbourhoods_;
  FieldView in_;
  std::optional<abi::FifthTerms> fifth_;
  abi::WilsonDslash arguments_{};
};

Identity WilsonDslash::identity(const BoundaryPhases& boundary, std::vector<double> parameters) const {
  for (const Complex phase : boundary) parameters.insert(parameters.end(), {phase.real(), phase.imag()});
  return {links_.gauge().checksum(), std::move(parameters), {}};
}

const Neighbourhood& WilsonDslash::neighbourhood_of(FieldView target, Order order) {
  const FieldShape& shape = target.shape();
  const bool own_tiles = order == Order::fastest && shape.blocks() > 2;
  return neighbourhoods_.get({shape.precision, shape.sites, own_tiles ? shape.blocks() : 1}, [&]() -> Stencil& {
    OwnTiles tiles;
    // Making a plan is collective, so all ranks must want the same.
    if (own_tiles)
      tiles = choose_tiles(static_cast<std::size_t>(-lattice_.comm().maximum_of(
                               -static_cast<double>(lattice_.placement().cache_per_thread))),
                           target.tiling(), target.vector_bytes() * (shape.sites == Sites::all ? 2 : 1));
    return lattice_.stencil(shape.precision, shape.sites, nearest_neighbours(), tiles);
  });
}

const WilsonDslash::Fusion& WilsonDslash::fusion(const FieldShape& shape) {
  const std::tuple key{shape.precision, shape.sites, shape.blocks()};
  if (const auto known = fusions_.find(key); known != fusions_.end()) return known->second;

  Fusion made;
  // The order in which legs are added depends on where the threads' and ranks' shares end.
  if (lattice_.backend().wilson->schur[index_of(shape.precision)] != nullptr && shape.depth == 1 &&
      !lattice_.settings().reproducible) {
    FusedStencil& stencil = lattice_.fused_stencil(shape.precision, shape.sites);
    const bool pays = choose_fusion(lattice_.tuning()[shape.precision], lattice_.placement(),
                                    links_[shape.precision].bytes(), shape.blocks(), stencil.boundary_share());
    if (lattice_.comm().maximum_of(pays ? 0 : 1) == 0) {
      const FieldView like(lattice_, shape.in(arithmetic(shape.precision)), nullptr);
      made = {&stencil, lattice_.allocate(stencil.accumulators() * like.vector_bytes())};
    }
  }
  return fusions_.emplace(key, std::move(made)).first->second;
}

Sums WilsonDslash::apply(const DslashCall& hop, Dagger dagger, const Fused& blas) {
  blas.before.run(blas.converged);
  const Sweep sweep(*this, hop, Order::fastest, dagger, blas.then, blas.converged);
  const int precision = index_of(hop.out.shape().precision);
  if (hop.fifth) scratch_.reserve(lattice_, hop.out.shape());
  const FusedBlas::Launch launch(blas.then, hop.out, blas.converged);
  sweep.stencil().sweep(
      sweep.permutations(), sweep.faces(), [&](const abi::StencilTable& table, int part, Range steps) {
        const abi::FusedBlas then = launch.arguments(part);
        const abi::WilsonDslash arguments = sweep.arguments(table, unless_empty(then));
        if (hop.fifth) {
          lattice_.backend().mobius->hop[precision]({arguments, *hop.fifth, scratch_[part]}, steps);
        } else {
          lattice_.backend().wilson->hop[precision](arguments, steps);
        }
      });
  return launch.finish();
}

Sums WilsonDslash::apply(const DslashCall& first, const DslashCall& second, Dagger dagger, const Fused& blas) {
  ensure(first.x == nullptr && second.in.data() == first.out.data(), "the second hop follows on the first");
  const FieldShape& shape = second.out.shape();
  const Fusion& fused = fusion(shape);
  if (fused.stencil == nullptr) {
    apply(first, dagger, {.before = blas.before, .converged = blas.converged});
    return apply(second, dagger, {.then = blas.then, .converged = blas.converged});
  }

  const Sweep there(*this, first, Order::of_memory, dagger, {}, blas.converged);
  Sweep back(*this, second, Order::of_memory, dagger, blas.then, blas.converged);
  back.collect_in(fused.accumulators, fused.stencil->partials());
  const abi::Backend& backend = lattice_.backend();
  const FusedBlas::Launch updates(blas.before, first.in, blas.converged);
  const FusedBlas::Launch launch(blas.then, second.out, blas.converged);
  if (!blas.before.empty())
    lattice_.team().for_each_part([&](int part) {
      for (const Range vectors : fused.stencil->updated_first(part))
        backend.blas->run[index_of(shape.precision)](updates.arguments(part), vectors);
    });
  fused.stencil->sweep(
      {there.permutations(), there.faces()}, {back.permutations(), back.faces()},
      [&](const abi::StencilTable& first_table, const abi::StencilTable& second_table, int part, Range steps) {
        const abi::FusedBlas before = updates.arguments(part);
        const abi::FusedBlas then = launch.arguments(part);
        backend.wilson->schur[index_of(shape.precision)](
            {unless_empty(before), there.arguments(first_table),
             back.arguments(second_table, unless_empty(then)), fused.stencil->returns()},
            steps);
      },
      [&](const abi::StencilTable& table, int part, Range steps) {
        const abi::FusedBlas then = launch.arguments(part);
        backend.wilson->hop[index_of(shape.precision)](back.arguments(table, unless_empty(then)), steps);
      });
  return launch.finish();
}

void WilsonDslash::add_force(FieldSpan force, double weight, FieldView y, FieldView x) {
  const abi::ForceKernels& kernels = force_kernels(lattice_.backend());
  const Neighbourhood& around = neighbourhood_of(x, Order::fastest);
  const FieldView links = links_.gauge().links();
  const double spatial = -spatial_weight_ * weight / 2;
  // The backward hop is the adjoint of a forward one with 1 + gamma, from y to x.
  for (const bool plus : {false, true}) {
    const FieldView far = plus ? y : x;
    const auto pack = [&](abi::Pack& args, const Coord& displacement, Range records) {
      args.projector = projector_towards(displacement, plus);
      kernels.pack(args, records);
    };
    around.stencil.sweep(around.permutations, {far, abi::half_spinor_size, lattice_.settings().transport, pack},
                         [&](const abi::StencilTable& table, int, Range steps) {
                           kernels.hop({.table = table,
                                        .force = force.data(),
                                        .links = links.data(),
                                        .far = far.data(),
                                        .near = (plus ? x : y).data(),
                                        .blocks = x.shape().blocks(),
                                        .plus = plus,
                                        .weight = {spatial, spatial, spatial, -weight / 2}},
                                       steps);
                         });
  }
}

}  // namespace ql
