#include "measure/quark_smearing.hpp"

#include <cmath>

namespace ql {
namespace {

/// The factor of the lattice Laplacian, summed over all steps.
double total_weight(const QuarkSmearing& smearing) {
  return std::pow(smearing.width / (2 * smearing.spacing), 2);
}

CovariantHops hops_for(const GaugeField& gauge, const BoundaryPhases& boundary, const QuarkSmearing& smearing) {
  require_stable(smearing);
  const std::vector<Hop> hops = spatial_hops(gauge.lattice().geometry(), smearing.spacing, smearing.momentum);
  if (smearing.links.steps == 0) return {gauge.links(), hops, boundary};
  GaugeField smeared(gauge.lattice());
  smear(smeared, gauge, smearing.links);
  return {smeared.links(), hops, boundary};
}

}  // namespace

void require_stable(const QuarkSmearing& smearing) {
  // The eigenvalues of the free Laplacian reach down to -12, and a step must not multiply that mode by less
  // than -1.
  if (const double least = std::ceil(6 * total_weight(smearing)); smearing.steps < least)
    refuse("Gaussian smearing of width {} needs at least {} steps, not {}: with fewer, its roughest modes grow",
           smearing.width, least, smearing.steps);
}

QuarkSmearer::QuarkSmearer(const GaugeField& gauge, const BoundaryPhases& boundary,
                           const QuarkSmearing& smearing)
    : smearing_(smearing), hops_(hops_for(gauge, boundary, smearing)) {}

void QuarkSmearer::apply(FieldSpan out, FieldView in, std::optional<int> time) {
  const int extent = in.lattice().geometry().global[time_axis];
  if (time && (*time < 0 || *time >= extent))
    refuse("slice is {}, but must be from 0 to {}", *time, extent - 1);
  if (out.data() != in.data()) copy(out, in);
  if (smearing_.steps == 0) return;
  const double weight = total_weight(smearing_) / smearing_.steps;
  hops_.repeat(out, {1 - 6 * weight, weight}, smearing_.steps, time);
}

}  // namespace ql
