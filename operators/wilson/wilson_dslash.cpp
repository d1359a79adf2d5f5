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
class WilsonHops::Sweep {
 public:
  Sweep(WilsonHops& hops, const Hop& hop, Order order, Dagger dagger, const Algebra& then, abi::Idle idle)
      : neighbours_(hops.neighbours_of(hop.out, order)), in_(hop.in), fifth_(hop.fifth) {
    const FieldShape& shape = hop.out.shape();
    ensure(in_.shape() == shape.on(opposite(shape.sites)), "a hop joins the two parities of one shape");
    ensure(hop.out.data() != in_.data() && !then.writes(in_), "a hop does not write its input");
    const FieldView links = hops.links_[shape.precision];
    abi::CacheHints hints = choose_hints(hops.lattice_.tuning()[shape.precision], hops.lattice_.placement(),
                                         links.bytes(), hop.out.bytes());
    if (!then.empty() || shape.precision == Precision::i16) hints.stream_stores = false;
    arguments_ = {.plan = {},
                  .out = hop.out.data(),
                  .in = in_.data(),
                  .x = hop.x,
                  .links = links[shape.sites].data(),
                  .link_rows = hops.links_.rows(shape.precision),
                  .blocks = shape.blocks(),
                  .idle = idle,
                  .dagger = dagger == Dagger::yes,
                  .spatial_weight = hops.spatial_weight_,
                  .on_hop = hop.on_hop,
                  .on_x = hop.on_x,
                  .then = nullptr,
                  .hints = hints,
                  .partials = nullptr,
                  .slots = nullptr};
  }

  Stencil& stencil() const { return neighbours_.stencil; }
  const PhasedEdges& edges() const { return neighbours_.edges; }
  Faces faces() const { return {in_, abi::half_spinor_size, in_.lattice().settings().transport, *this}; }

  /// Packs a face.
  void operator()(abi::Pack& args, const Coord& displacement, Range records) const {
    args.projector = projector_towards(displacement, arguments_.dagger);
    const abi::Backend& backend = in_.lattice().backend();
    if (fifth_) {
      backend.mobius->pack[slot(in_.shape().precision)]({args, fifth_->s, fifth_->on_in}, records);
    } else {
      backend.wilson->pack[slot(in_.shape().precision)](args, records);
    }
  }

  abi::WilsonHop arguments(const abi::Plan& plan, const abi::Algebra* then = nullptr) const {
    abi::WilsonHop all = arguments_;
    all.plan = plan;
    all.then = then;
    return all;
  }

  void collect_in(const Buffer& slots, const abi::Partial* partials) {
    arguments_.slots = slots.data();
    arguments_.partials = partials;
  }

 private:
  const Neighbourhood& neighbours_;
  FieldView in_;
  std::optional<abi::FifthTerms> fifth_;
  abi::WilsonHop arguments_{};
};

Identity WilsonHops::identity(const BoundaryPhases& boundary, std::vector<double> parameters) const {
  for (const Complex phase : boundary) parameters.insert(parameters.end(), {phase.real(), phase.imag()});
  return {links_.gauge().checksum(), std::move(parameters), {}};
}

const Neighbourhood& WilsonHops::neighbours_of(FieldView target, Order order) {
  const FieldShape& shape = target.shape();
  const bool own_tiles = order == Order::fastest && shape.blocks() > 2;
  return neighbours_.get({shape.precision, shape.sites, own_tiles ? shape.blocks() : 1}, [&]() -> Stencil& {
    OwnTiles tiles;
    // Making a plan is collective, so all ranks must want the same.
    if (own_tiles)
      tiles = choose_tiles(static_cast<std::size_t>(-lattice_.comm().maximum_of(
                               -static_cast<double>(lattice_.placement().cache_per_thread))),
                           target.tiling(), target.vector_bytes() * (shape.sites == Sites::all ? 2 : 1));
    return lattice_.stencil(shape.precision, shape.sites, nearest_neighbours(), tiles);
  });
}

const WilsonHops::Fusion& WilsonHops::fusion(const FieldShape& shape) {
  const std::tuple key{shape.precision, shape.sites, shape.blocks()};
  if (const auto known = fusions_.find(key); known != fusions_.end()) return known->second;

  Fusion made;
  // The order in which legs are added depends on where the threads' and ranks' shares end.
  if (lattice_.backend().wilson->schur[slot(shape.precision)] != nullptr && shape.depth == 1 &&
      !lattice_.settings().reproducible) {
    FusedStencil& stencil = lattice_.fused_stencil(shape.precision, shape.sites);
    const bool pays = choose_fusion(lattice_.tuning()[shape.precision], lattice_.placement(),
                                    links_[shape.precision].bytes(), shape.blocks(), stencil.seam_share());
    if (lattice_.comm().maximum_of(pays ? 0 : 1) == 0) {
      const FieldView like(lattice_, shape.in(arithmetic(shape.precision)), nullptr);
      made = {&stencil, lattice_.allocate(stencil.slots() * like.vector_bytes())};
    }
  }
  return fusions_.emplace(key, std::move(made)).first->second;
}

Sums WilsonHops::apply(const Hop& hop, Dagger dagger, const Fused& algebra) {
  algebra.before.run(algebra.idle);
  const Sweep sweep(*this, hop, Order::fastest, dagger, algebra.then, algebra.idle);
  const int precision = slot(hop.out.shape().precision);
  if (hop.fifth) scratch_.reserve(lattice_, hop.out.shape());
  const Algebra::Launch launch(algebra.then, hop.out, algebra.idle);
  sweep.stencil().sweep(sweep.edges(), sweep.faces(), [&](const abi::Plan& plan, int part, Range steps) {
    const abi::Algebra then = launch.arguments(part);
    const abi::WilsonHop arguments = sweep.arguments(plan, unless_empty(then));
    if (hop.fifth) {
      lattice_.backend().mobius->hop[precision]({arguments, *hop.fifth, scratch_[part]}, steps);
    } else {
      lattice_.backend().wilson->hop[precision](arguments, steps);
    }
  });
  return launch.finish();
}

Sums WilsonHops::apply(const Hop& first, const Hop& second, Dagger dagger, const Fused& algebra) {
  ensure(first.x == nullptr && second.in.data() == first.out.data(), "the second hop follows on the first");
  const FieldShape& shape = second.out.shape();
  const Fusion& fused = fusion(shape);
  if (fused.stencil == nullptr) {
    apply(first, dagger, {.before = algebra.before, .idle = algebra.idle});
    return apply(second, dagger, {.then = algebra.then, .idle = algebra.idle});
  }

  const Sweep there(*this, first, Order::of_memory, dagger, {}, algebra.idle);
  Sweep back(*this, second, Order::of_memory, dagger, algebra.then, algebra.idle);
  back.collect_in(fused.slots, fused.stencil->partials());
  const abi::Backend& backend = lattice_.backend();
  const Algebra::Launch updates(algebra.before, first.in, algebra.idle);
  const Algebra::Launch launch(algebra.then, second.out, algebra.idle);
  if (!algebra.before.empty())
    lattice_.team().for_each_part([&](int part) {
      for (const Range vectors : fused.stencil->updated_first(part))
        backend.algebra->run[slot(shape.precision)](updates.arguments(part), vectors);
    });
  fused.stencil->sweep(
      {there.edges(), there.faces()}, {back.edges(), back.faces()},
      [&](const abi::Plan& first_plan, const abi::Plan& second_plan, int part, Range steps) {
        const abi::Algebra before = updates.arguments(part);
        const abi::Algebra then = launch.arguments(part);
        backend.wilson->schur[slot(shape.precision)](
            {unless_empty(before), there.arguments(first_plan), back.arguments(second_plan, unless_empty(then)),
             fused.stencil->returns()},
            steps);
      },
      [&](const abi::Plan& plan, int part, Range steps) {
        const abi::Algebra then = launch.arguments(part);
        backend.wilson->hop[slot(shape.precision)](back.arguments(plan, unless_empty(then)), steps);
      });
  return launch.finish();
}

void WilsonHops::add_force(FieldSpan force, double weight, FieldView y, FieldView x) {
  const abi::ForceKernels& kernels = force_kernels(lattice_.backend());
  const Neighbourhood& neighbours = neighbours_of(x, Order::fastest);
  const FieldView links = links_.gauge().links();
  const double spatial = -spatial_weight_ * weight / 2;
  // The backward hop is the adjoint of a forward one with 1 + gamma, from y to x.
  for (const bool plus : {false, true}) {
    const FieldView far = plus ? y : x;
    const auto pack = [&](abi::Pack& args, const Coord& displacement, Range records) {
      args.projector = projector_towards(displacement, plus);
      kernels.pack(args, records);
    };
    neighbours.stencil.sweep(neighbours.edges,
                             {far, abi::half_spinor_size, lattice_.settings().transport, pack},
                             [&](const abi::Plan& plan, int, Range steps) {
                               kernels.hop({.plan = plan,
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
