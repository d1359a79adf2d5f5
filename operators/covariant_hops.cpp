#include "operators/covariant_hops.hpp"

#include <cmath>
#include <cstdlib>

#include "gauge/paths.hpp"
#include "kernels/abi/brillouin.hpp"
#include "kernels/abi/staggered.hpp"
#include "lattice/field/batches.hpp"
#include "operators/dslash_sweep.hpp"

namespace ql {

std::vector<Hop> spatial_hops(const Geometry& geometry, int distance, const std::array<double, 3>& k) {
  std::vector<Hop> hops;
  for (int axis = 0; axis < time_axis; ++axis) {
    const Complex phase = half_turns(-2 * k[axis] * distance / geometry.global[axis]);
    hops.push_back({forward(axis), phase, distance});
    hops.push_back({backward(axis), std::conj(phase), distance});
  }
  return hops;
}

CovariantHops::CovariantHops(MatrixView links, const std::vector<Hop>& hops, const BoundaryPhases& boundary)
    : lattice_(links.lattice()),
      links_(lattice_, {.components = static_cast<int>(hops.size()) * abi::matrix_size}) {
  lattice_.require_sound(KernelFamily::measurements);
  neighbourhoods_.set_boundary(boundary);
  std::vector<PathSum> paths;
  Complexes weights(hops.size());
  for (const Hop& hop : hops) {
    offsets_.push_back(along(hop.direction / 2, hop.direction % 2 == 0 ? hop.distance : -hop.distance));
    weights[paths.size()] = hop.weight;
    paths.push_back({Path{.steps = std::vector(hop.distance, hop.direction), .ends = {.start = 0, .end = 0}}});
  }
  sum_paths(links_, links, paths, lattice_.backend().links->path_sum);
  if ((weights == Complex(1)).min()) return;
  // Each link is taken for a source, whose blocks are its rows.
  const FieldSpan rows(
      lattice_, {.components = abi::colours, .sources = static_cast<int>(hops.size()), .ls = abi::colours},
      links_.data());
  FusedBlas().set(rows, {{weights, rows}}).run();
}

/// The stencil and the arguments of the sweeps over fields of one shape.
class CovariantHops::Sweep {
 public:
  Sweep(CovariantHops& hops, const FieldShape& shape)
      : lattice_(hops.lattice_),
        shape_(shape),
        around_(hops.neighbourhoods_.get(
            {shape.precision, Sites::all, 0},
            [&]() -> Stencil& { return lattice_.stencil(shape.precision, Sites::all, hops.offsets_); })),
        links_(hops.links_) {
    ensure(shape.sites == Sites::all && shape.precision != Precision::i16 && holds_quarks(shape),
           "covariant hops act on floating-point quark fields on all sites");
    if (shape.precision == Precision::f64) return;
    if (!hops.narrow_links_)
      copy(hops.narrow_links_.emplace(lattice_, hops.links_.shape().in(shape.precision)), hops.links_);
    links_ = *hops.narrow_links_;
  }

  Stencil& stencil() const { return around_.stencil; }
  std::size_t link_bytes() const { return links_.bytes(); }

  Sums on_all_slices(FieldSpan out, FieldView in, Combination map, const Fused& blas) const {
    return sweep_dslash(
        around_, faces(in), out, blas, arguments(out, in, map),
        [&](const abi::CovariantHops& args, int /*part*/, Range steps) { kernel()(args, steps); });
  }

  /// A rank that does not hold the slice has no `time`, but takes part in the exchange.
  void on_slice(FieldSpan out, FieldView in, Combination map, const Slices& slices,
                std::optional<int> time) const {
    stencil().with_halo(around_.permutations, faces(in), [&](const abi::StencilTable& table) {
      if (!time) return;
      slices.for_each_range(*time, [&](const abi::Slice& slice, int /*part*/, Range items) {
        abi::CovariantHops args = arguments(out, in, map);
        args.stencil.table = table;
        args.slice = slice;
        kernel()(args, items);
      });
    });
  }

  /// Computes some blocks of a slice on the calling thread. The stencil must have no halo.
  void on_piece(FieldSpan out, FieldView in, Combination map, const Slices& slices, int time,
                Batch blocks) const {
    abi::CovariantHops args = arguments(out, in, map);
    args.stencil.table = stencil().for_kernels(around_.permutations);
    args.blocks = {blocks.first, blocks.first + blocks.count};
    args.slice = slices[time];
    kernel()(args, {0, slices.items_per_slice()});
  }

  /// Packs a face. The halos hold whole blocks, as those of Brillouin and staggered quarks do.
  void operator()(abi::Pack& args, const Coord& /*displacement*/, Range records) const {
    const abi::Backend& backend = lattice_.backend();
    const auto& pack =
        shape_.components == abi::colours ? backend.staggered->pack : backend.brillouin->pack_spinors;
    pack[index_of(shape_.precision)](args, records);
  }

 private:
  auto kernel() const -> void (*)(const abi::CovariantHops&, Range) {
    return lattice_.backend().measure->hops[index_of(shape_.precision)];
  }
  Faces faces(FieldView in) const { return {in, shape_.components, lattice_.settings().transport, *this}; }
  abi::CovariantHops arguments(FieldSpan out, FieldView in, Combination map) const {
    return {{{}, in.data(), shape_.blocks(), 0, {}},
            links_.data(),
            shape_.components,
            {0, shape_.blocks()},
            map.on_in,
            map.on_hops,
            {out.data(), nullptr, nullptr},
            {}};
  }

  Lattice& lattice_;
  FieldShape shape_;
  const Neighbourhood& around_;
  FieldView links_;
};

Sums CovariantHops::apply(FieldSpan out, FieldView in, Combination map, const Fused& blas) {
  ensure(out.shape() == in.shape(), "covariant hops keep the shape of a field");
  return Sweep(*this, in.shape()).on_all_slices(out, in, map, blas);
}

namespace {

/// Twelve colour vectors make good use of a link, and pay if they then stay in the cache from one step to the
/// next. Otherwise a piece is larger, since the links must come from memory. Collective.
int blocks_in_piece(FieldView field, std::size_t link_bytes) {
  const Lattice& lattice = field.lattice();
  const int few = 12 * abi::colours / field.shape().components;
  const std::size_t bytes =
      (link_bytes + 2 * field.bytes() / field.shape().blocks() * few) / lattice.geometry().local[time_axis];
  return lattice.comm().on_any_rank(bytes * lattice.team().parts() > lattice.placement().cache_per_rank)
             ? 4 * few
             : few;
}

/// Calls step(to, from, map) so many times, between two fields in turn. An odd number gets a plain copy as one
/// more step, so that the result ends in the first field.
template <class Step>
void alternate(FieldSpan from, FieldSpan to, CovariantHops::Combination map, int times, const Step& step) {
  for (int done = 0; done < times + times % 2; ++done, std::swap(from, to))
    step(to, from, done < times ? map : CovariantHops::Combination{1, 0});
}

}  // namespace

void CovariantHops::repeat(FieldSpan field, Combination map, int times, std::optional<int> time) {
  const FieldShape& shape = field.shape();
  const Sweep sweep(*this, shape);
  const Slices slices(lattice_, shape.precision, sweep.stencil().table());
  const auto other = workspace_.borrow(shape);
  const int first_slice = time ? *time - lattice_.geometry().origin[time_axis] : 0;
  const bool has_work = first_slice >= 0 && first_slice < slices.count();

  // The slices and the blocks are independent. So without halos, each thread of a CPU can take a piece through
  // all the steps by itself.
  const std::vector<Batch> groups = even_batches(shape.blocks(), blocks_in_piece(field, sweep.link_bytes()));
  const std::int64_t pieces = std::ssize(groups) * (time ? 1 : slices.count());
  const Team& team = lattice_.team();
  if (lattice_.device() != nullptr || !sweep.stencil().table().faces.empty() || slices.share_vectors() ||
      lattice_.comm().on_any_rank(pieces < team.parts()))
    return alternate(field, other, map, times, [&](FieldSpan to, FieldView from, Combination own) {
      if (time) {
        sweep.on_slice(to, from, own, slices, has_work ? std::optional(first_slice) : std::nullopt);
      } else {
        sweep.on_all_slices(to, from, own, {});
      }
      lattice_.allow_interrupt();
    });

  const auto rounds =
      static_cast<int>(lattice_.comm().maximum_of(std::ceil(static_cast<double>(pieces) / team.parts())));
  for (int round = 0; round < rounds; ++round) {
    team.for_each_part([&](int part) {
      const Range own_pieces = team.share(has_work ? pieces : 0, part);
      if (own_pieces.begin + round >= own_pieces.end) return;
      const auto piece = std::div(own_pieces.begin + round, std::ssize(groups));
      alternate(field, other, map, times, [&](FieldSpan to, FieldView from, Combination own) {
        sweep.on_piece(to, from, own, slices, first_slice + static_cast<int>(piece.quot), groups[piece.rem]);
      });
    });
    lattice_.allow_interrupt();
  }
}

}  // namespace ql
