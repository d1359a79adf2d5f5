#include "operators/covariant_hops.hpp"

#include "gauge/paths.hpp"
#include "kernels/abi/brillouin.hpp"
#include "kernels/abi/staggered.hpp"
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
    Coord offset{};
    for (int step = 0; step < hop.distance; ++step) offset = offset + step_of(hop.direction);
    offsets_.push_back(offset);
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
        links_(hops.links_.data()) {
    ensure(shape.sites == Sites::all && shape.precision != Precision::i16 && holds_quarks(shape),
           "covariant hops act on floating-point quark fields on all sites");
    if (shape.precision == Precision::f64) return;
    if (!hops.narrow_links_)
      copy(hops.narrow_links_.emplace(lattice_, hops.links_.shape().in(shape.precision)), hops.links_);
    links_ = hops.narrow_links_->data();
  }

  Stencil& stencil() const { return around_.stencil; }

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
    return {{{}, in.data(), shape_.blocks(), 0, {}}, links_, shape_.components, map.on_in, map.on_hops,
            {out.data(), nullptr, nullptr},          {}};
  }

  Lattice& lattice_;
  FieldShape shape_;
  const Neighbourhood& around_;
  const void* links_;
};

Sums CovariantHops::apply(FieldSpan out, FieldView in, Combination map, const Fused& blas) {
  ensure(out.shape() == in.shape(), "covariant hops keep the shape of a field");
  return Sweep(*this, in.shape()).on_all_slices(out, in, map, blas);
}

void CovariantHops::repeat(FieldSpan field, Combination map, int times, std::optional<int> time) {
  const Sweep sweep(*this, field.shape());
  const Slices slices(lattice_, field.shape().precision, sweep.stencil().table());
  const Field other(lattice_, field.shape());
  const auto alternate = [&](FunctionRef<void(FieldSpan, FieldView, Combination)> step) {
    FieldSpan from = field;
    FieldSpan to = other;
    // An odd number of steps gets a plain copy as one more, so that the result ends in `field`.
    for (int done = 0; done < times + times % 2; ++done, std::swap(from, to))
      step(to, from, done < times ? map : Combination{1, 0});
  };
  const auto on_slice = [&](std::optional<int> local_time) {
    alternate([&](FieldSpan to, FieldView from, Combination own) {
      sweep.on_slice(to, from, own, slices, local_time);
    });
    lattice_.allow_interrupt();
  };
  if (time) {
    const int local = *time - lattice_.geometry().origin[time_axis];
    return on_slice(local >= 0 && local < slices.count() ? std::optional(local) : std::nullopt);
  }
  // The slices are independent, so a CPU can take one through all its steps while it is in the cache.
  if (lattice_.device() == nullptr && sweep.stencil().table().faces.empty() && !slices.share_vectors()) {
    for (int t = 0; t < slices.count(); ++t) on_slice(t);
    return;
  }
  alternate([&](FieldSpan to, FieldView from, Combination own) {
    sweep.on_all_slices(to, from, own, {});
    lattice_.allow_interrupt();
  });
}

}  // namespace ql
