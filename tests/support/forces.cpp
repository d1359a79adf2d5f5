#include "tests/support/forces.hpp"

#include <cmath>

#include "gauge/fixed_links.hpp"
#include "hmc/integrators/dynamics.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "options/chain_options.hpp"
#include "options/flavour_options.hpp"
#include "options/settings.hpp"

namespace ql::test {

LatticeSettings lattice_with(const std::string& options) {
  return lattice_settings(Options(options::lattice, options), 0);
}

Field imported(Lattice& lattice, const FieldShape& shape, const Array& array) {
  Field field(lattice, shape);
  import_plain(field, array.data());
  return field;
}

void set_formula_links(FieldSpan links) {
  const Geometry& geometry = links.lattice().geometry();
  import_plain(links, part_of(formula_links(geometry.global), geometry.global, Sites::all, geometry.origin,
                              geometry.local)
                          .data());
  impose_boundary(MatrixSpan(links));
}

MatrixField random_direction(Lattice& lattice) {
  Action nothing(lattice, {});
  Dynamics dynamics(nothing, {});
  TrajectoryNoise noise(11, 0);
  dynamics.refresh(noise);
  MatrixField direction(lattice, matrix_shape(axes));
  copy(direction, dynamics.momenta());
  return direction;
}

double slope_of(FunctionRef<double(MatrixView)> action, MatrixView links, MatrixView direction) {
  constexpr double step = 1e-3;
  const MatrixField moved(links.lattice(), links.shape());
  const auto at = [&](double t) {
    copy(moved, links);
    exponentiate_onto(moved, direction, t);
    return action(moved);
  };
  return (8 * (at(step) - at(-step)) - (at(2 * step) - at(-2 * step))) / (12 * step);
}

double slope_error(FunctionRef<double(MatrixView)> action, MatrixView links, MatrixView force) {
  const MatrixField direction = random_direction(links.lattice());
  // Against the size that the slope typically has, since this one may be small by chance.
  const double error = std::abs(slope_of(action, links, direction) - 2 * real_product(direction, force)) /
                       std::sqrt(2 * real_product(force, force));
  return std::isfinite(error) ? error : 1;
}

double force_error(Lattice& lattice, ActionSettings settings, Flavours flavours) {
  flavours.solves = {1e-13, 1e-12};
  flavours.pair_levels.resize(flavours.pair.size());
  settings.monomials = monomials_of(flavours);
  Action action(lattice, settings);
  const MatrixField links(lattice, matrix_shape(axes));
  set_formula_links(links);
  copy(action.changed_links(), links);
  TrajectoryNoise noise(3, 0);
  const double drawn = action.refresh(noise);
  const double refresh_error = std::abs(action.value() / drawn - 1);
  const MatrixField force(lattice, links.shape());
  const MatrixField part(lattice, links.shape());
  for (int level = 0; level <= settings.gauge_level; ++level) {
    action.force(part, level);
    combine(force, 1, 1, part);
  }
  const auto value = [&](MatrixView moved) {
    copy(action.changed_links(), moved);
    return action.value();
  };
  return std::max(refresh_error, slope_error(value, links, force));
}

Flavours flavours_with(const std::string& words) {
  const std::size_t bar = words.find('|');
  return flavours_of(Options(options::dirac(), words.substr(0, bar)),
                     Options(options::sea_quarks, words.substr(bar + 1)));
}

Quarks clover_quarks(double kappa, double mu) {
  return Quarks(Options(options::dirac(),
                        fmt::format("action=clover kappa={} csw=1.3 mu={} twist=0.3,0,0,0", kappa, mu)));
}

Quarks mobius_quarks(double mass, int ls) {
  return Quarks(
      Options(options::dirac(),
              fmt::format("action=mobius mass={} m5=1.8 b=1.5 c=0.5 ls={} twist=0.3,0,0,0", mass, ls)));
}

}  // namespace ql::test
