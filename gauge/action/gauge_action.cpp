#include "gauge/action/gauge_action.hpp"

#include "gauge/observables/observables.hpp"
#include "gauge/path_weights.hpp"

namespace ql {
namespace {

void append(PathSum& sum, const PathSum& more) { sum.insert(sum.end(), more.begin(), more.end()); }

/// The factors of a path that counts only where it touches a Schroedinger-functional boundary.
EndFactors only_at_sf(const TimeBoundary& boundary) {
  return {.start = boundary.starts_sf() ? 1.0 : 0.0, .end = boundary.ends_sf() ? 1.0 : 0.0, .inside = 0};
}

}  // namespace

void GaugeAction::require_use_of_cg(const TimeBoundary& boundary) const {
  if (boundary.is_periodic() && (cg != 1 || cg_end != 1))
    refuse("{} does nothing without time_boundary=open, sf or open-sf", cg != 1 ? "cg" : "cg_end");
}

PathSum GaugeAction::as_plaquettes(const PathSum& paths, const TimeBoundary& boundary) const {
  return with_ends(scaled(paths, c0()), {cg / 2, cg_end / 2},
                   {boundary.starts_sf() ? cg : 1, boundary.ends_sf() ? cg_end : 1});
}

PathSum GaugeAction::as_rectangles(const PathSum& paths) const {
  return with_ends(scaled(paths, c1), {cg / 2, cg_end / 2}, {});
}

PathSum GaugeAction::loops(const TimeBoundary& boundary) const {
  PathSum all = as_plaquettes(plaquette_loops(), boundary);
  if (c1 == 0) return all;
  append(all, as_rectangles(rectangle_loops()));
  if (!boundary.ends_sf()) return all;
  for (const Path& once : temporal_plaquettes()) {
    Path twice{once.steps, {}, c1 / 2, only_at_sf(boundary)};
    twice.steps.insert(twice.steps.end(), once.steps.begin(), once.steps.end());
    all.push_back(twice);
  }
  return all;
}

GaugeAction::Staples GaugeAction::staples_of(int mu, const TimeBoundary& boundary) const {
  Staples found{as_plaquettes(staples(mu), boundary), {}, beta * c1 / (2 * abi::colours)};
  if (c1 == 0) return found;
  const std::vector<PathSum> rectangles = loops_by_link(as_rectangles(rectangle_loops()));
  for (const Path& loop : rectangles[mu])
    found.sum.push_back({{loop.steps.begin() + 1, loop.steps.end()}, along(mu), loop.weight, loop.ends});
  if (!boundary.ends_sf()) return found;
  for (const Path& staple : staples(mu))
    if (!staple.is_spatial()) found.squared.push_back({staple.steps, staple.start, 1, only_at_sf(boundary)});
  append(found.sum, scaled(found.squared, 2 * c1));
  return found;
}

double GaugeAction::value(MatrixView links) const {
  const Geometry& geometry = links.lattice().geometry();
  const PathSum all = loops(geometry.time_boundary);
  return beta * static_cast<double>(volume(geometry.global)) *
         (mean_weight(all, geometry) - mean_loop_sum(links, all));
}

void GaugeAction::add_force(MatrixSpan force, MatrixView links, Workspace& workspace, double factor) const {
  const std::vector<PathSum> by_link = loops_by_link(loops(links.lattice().time_boundary()));
  const double weight = -factor * beta / abi::colours;
  Shortcuts shortcuts{.has_unitary_links = true};
  if (c1 == 0) return add_loop_force(force, links, by_link, weight, shortcuts);

  // Each product of two links in a row is a side of six rectangles.
  std::vector<PathSum> stored(std::size_t{2} * axes);
  for (int mu = 0; mu < axes; ++mu) {
    stored[mu] = wrapping({Path{{forward(mu)}}});
    stored[axes + mu] = wrapping({Path{{forward(mu), forward(mu)}}});
    shortcuts.pairs.push_back({forward(mu), forward(mu)});
  }
  const MatrixLoan with_pairs(workspace.borrow(matrix_shape(2 * axes)));
  sum_paths_quickly(with_pairs, links, stored);
  add_loop_force(force, with_pairs, by_link, weight, shortcuts);
}

}  // namespace ql
