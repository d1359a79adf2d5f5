#include "gauge/action/gauge_action.hpp"

#include <cmath>

#include "gauge/action/loop_action.hpp"

namespace ql {
namespace {

void append(PathSum& sum, const PathSum& more) { sum.insert(sum.end(), more.begin(), more.end()); }

/// The factors of a path that counts only where it touches a Schroedinger-functional boundary.
EndFactors only_at_sf(const TimeBoundary& boundary) {
  return {.start = boundary.starts_sf() ? 1.0 : 0.0, .end = boundary.ends_sf() ? 1.0 : 0.0, .inside = 0};
}

}  // namespace

GaugeAction GaugeAction::one_loop(double u0, int flavours) const {
  const double log = std::log(u0);
  return {beta,
          -(1 - (0.6264 - 1.1746 * flavours) * log) / (20 * u0 * u0),
          cg,
          cg_end,
          (0.0433 - 0.0156 * flavours) * log / (u0 * u0),
          1};
}

void GaugeAction::require_fit(const TimeBoundary& boundary) const {
  if (!boundary.is_periodic() && plaquette)
    fail(Status::unsupported, "gauge_action=one-loop-symanzik has no time_boundary={}", boundary.name());
  if (boundary.is_periodic() && (cg != 1 || cg_end != 1))
    refuse("{} does nothing without time_boundary=open, sf or open-sf", cg != 1 ? "cg" : "cg_end");
}

PathSum GaugeAction::as_plaquettes(const PathSum& paths, const TimeBoundary& boundary) const {
  return with_ends(scaled(paths, c0()), {cg / 2, cg_end / 2},
                   {boundary.starts_sf() ? cg : 1, boundary.ends_sf() ? cg_end : 1});
}

PathSum GaugeAction::long_loops() const {
  PathSum all = with_ends(scaled(rectangle_loops(), c1), {cg / 2, cg_end / 2}, {});
  if (c2 != 0) append(all, scaled(parallelogram_loops(), c2));
  return all;
}

PathSum GaugeAction::loops(const TimeBoundary& boundary) const {
  PathSum all = as_plaquettes(plaquette_loops(), boundary);
  if (c1 == 0) return all;
  append(all, long_loops());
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
  const std::vector<PathSum> by_link = loops_by_link(long_loops());
  for (const Path& loop : by_link[mu])
    found.sum.push_back({{loop.steps.begin() + 1, loop.steps.end()}, along(mu), loop.weight, loop.ends});
  if (!boundary.ends_sf()) return found;
  for (const Path& staple : staples(mu))
    if (!staple.is_spatial()) found.squared.push_back({staple.steps, staple.start, 1, only_at_sf(boundary)});
  append(found.sum, scaled(found.squared, 2 * c1));
  return found;
}

double GaugeAction::value(MatrixView links) const {
  return beta * loop_action(links, loops(links.lattice().time_boundary()));
}

void GaugeAction::add_force(MatrixSpan force, MatrixView links, Workspace& workspace, double factor) const {
  add_force_of_action(force, links, loops(links.lattice().time_boundary()), factor * beta,
                      Links::special_unitary, workspace);
}

}  // namespace ql
