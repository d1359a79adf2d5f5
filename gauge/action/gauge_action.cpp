#include "gauge/action/gauge_action.hpp"

#include "gauge/observables/observables.hpp"

namespace ql {

PathSum GaugeAction::staples_of(int mu) const {
  PathSum sum = scaled(staples(mu), c0());
  if (c1 == 0) return sum;
  const std::vector<PathSum> rectangles = loops_by_link(rectangle_loops());
  for (const Path& loop : rectangles[mu])
    sum.push_back({{loop.steps.begin() + 1, loop.steps.end()}, along(mu), c1});
  return sum;
}

double GaugeAction::value(MatrixView links) const {
  const double per_plane = c0() * (1 - plaquette(links)) + (c1 != 0 ? 2 * c1 * (1 - rectangle(links)) : 0);
  return beta * abi::planes * static_cast<double>(volume(links.lattice().geometry().global)) * per_plane;
}

void GaugeAction::add_force(MatrixSpan force, MatrixView links) const {
  PathSum loops = scaled(plaquette_loops(), c0());
  if (c1 != 0) std::ranges::copy(scaled(rectangle_loops(), c1), std::back_inserter(loops));
  add_loop_force(force, links, scaled(loops, -beta / abi::colours));
}

}  // namespace ql
