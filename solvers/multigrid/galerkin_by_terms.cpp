// The Galerkin operators of matrices that reach only the nearest neighbours. A hop that leaves an aggregate
// belongs to the coarse matrix of its direction, and all other terms belong to the coarse diagonal term.
#include <utility>

#include "solvers/multigrid/galerkin.hpp"
#include "solvers/multigrid/settings.hpp"
#include "solvers/multigrid/site_matrices.hpp"

namespace ql {
namespace {

/// Adds a matrix at each aggregate to the one for this offset. On a short axis, that offset may be the same as
/// the opposite one, or as zero.
void add_term(const CoarseOperator& result, const Coord& offset, FieldView term) {
  const Coord& global = result.aggregates().geometry().global;
  const auto same = std::ranges::find(result.offsets(), wrapped(offset, global),
                                      [&](const Coord& listed) { return wrapped(listed, global); });
  const int first = static_cast<int>(same - result.offsets().begin()) * result.rows();
  const Field sum(term.lattice(), term.shape());
  copy_sources(sum, 0, result.matrices(), first, result.rows());
  FusedBlas().set(sum, {{1.0, sum}, {1.0, term}}).run();
  copy_sources(result.matrices(), first, sum, 0, result.rows());
}

/// Sets each aggregate's matrix to gamma5 A^dagger gamma5 + i twisted_mass gamma5, where A is that of `term`.
void reverse_term(FieldSpan reversed, FieldView term, double twisted_mass) {
  place({reversed}, {{term}},
        {.rows = term.shape().sources, .adjoint = true, .between_chiralities = -1, .added = {0, twisted_mass}});
}

/// For each vector and axis, the lanes whose step forward stays in their aggregate. If `leaving` is given, they
/// are instead those whose step along that axis leaves it.
Buffer forward_lanes(const Aggregates& aggregates, std::optional<int> leaving) {
  Lattice& lattice = aggregates.lattice();
  const Tiling& tiling = lattice.tiling(Precision::f32);
  Buffer stored;
  lattice.comm().together([&] {
    std::vector<abi::LaneMask> masks(tiling.vectors(Sites::all) * axes);
    for (std::int64_t vector = 0; vector < tiling.vectors(Sites::all); ++vector) {
      const Coord first = tiling.first_site(parities[vector / tiling.vectors()], vector % tiling.vectors());
      for (int lane = 0; lane < tiling.live_lanes(); ++lane) {
        const Coord site = tiling.lane_site(first, lane);
        for (int axis = leaving.value_or(0); axis <= leaving.value_or(axes - 1); ++axis)
          if (((site[axis] + 1) % aggregates.block()[axis] == 0) == leaving.has_value())
            masks[vector * axes + axis] |= abi::LaneMask{1} << lane;
      }
    }
    stored = {*lattice.backend().memory, masks};
  });
  return stored;
}

}  // namespace

CoarseOperator galerkin_of_dirac(Prolongator& prolongator, MultigridParts& dirac) {
  const Aggregates& aggregates = prolongator.aggregates();
  Lattice& lattice = aggregates.lattice();
  lattice.log()(LogLevel::progress, "multigrid: the terms of the coarse operator");
  const int rows = prolongator.rows();
  CoarseOperator result(prolongator, wilson_reach);
  const Field term(lattice, prolongator.coarse_shape(rows));
  const Field reversed(lattice, term.shape());
  const Field identity(lattice, term.shape());
  place({identity}, {}, {.rows = rows, .added = 1});

  // Only the forward hops and half of the diagonal term are computed. gamma5-hermiticity gives the rest.
  dirac.with_galerkin_kernel(prolongator.basis(), [&](MultigridParts::GalerkinKernel kernel) {
    prolongator.galerkin_term(term, kernel, 0.5, forward_lanes(aggregates, {}).as<abi::LaneMask>());
    add_term(result, {}, term);
    reverse_term(reversed, term, dirac.twisted_masses().mean());
    add_term(result, {}, reversed);
    for (int axis = 0; axis < axes; ++axis) {
      prolongator.galerkin_term(term, kernel, 0, forward_lanes(aggregates, axis).as<abi::LaneMask>());
      add_term(result, along(axis, 1), term);
      reverse_term(reversed, term, 0);
      CoarseStencil(aggregates, {along(axis, -1)}, rows).apply(term, identity, reversed);
      add_term(result, along(axis, -1), term);
    }
  });
  return result;
}

CoarseOperator galerkin_of_coarse(CoarseTransfer& transfer, CoarseOperator& finer) {
  const Aggregates& sites = finer.aggregates();
  Lattice& lattice = sites.lattice();
  const Coord& block = transfer.aggregates().block();
  const int rows = transfer.rows();
  CoarseOperator result(transfer, wilson_reach);
  const Field matrices(lattice, transfer.fine_shape(rows));
  const Field image(lattice, matrices.shape());
  const Field inner(lattice, matrices.shape());
  const Field term(lattice, transfer.coarse_shape(rows));
  const abi::Memory& memory = *lattice.backend().memory;
  int first = 0;
  for (const Coord& offset : finer.offsets()) {
    copy_sources(matrices, 0, finer.matrices(), std::exchange(first, first + rows), rows);
    CoarseStencil(sites, {offset}, rows).apply(image, matrices, transfer.columns());
    FusedBlas().set(inner, {{1.0, inner}, {1.0, image}}).run();
    if (offset == Coord{}) continue;
    sites.for_each([&](const Coord& site, int index) {
      if (image_of(site + offset, block) == image_of(site, block))
        memory.zero(image.data() + index * image.vector_bytes(), image.vector_bytes());
    });
    FusedBlas().set(inner, {{1.0, inner}, {-1.0, image}}).run();
    transfer.restrict_to_coarse(term, image);
    add_term(result, offset, term);
  }
  transfer.restrict_to_coarse(term, inner);
  add_term(result, {}, term);
  return result;
}

}  // namespace ql
