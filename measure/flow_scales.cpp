#include "measure/flow_scales.hpp"

#include <algorithm>

namespace ql {

FlowScales flow_scales(const std::vector<std::vector<FlowPoint>>& curves) {
  std::vector<FlowPoint> mean_curve = std::ranges::min(curves, {}, std::ranges::size);
  Samples energies;
  for (const std::vector<FlowPoint>& curve : curves) {
    std::vector<double>& row = energies.emplace_back(mean_curve.size());
    for (std::size_t step = 0; step < row.size(); ++step) row[step] = curve[step].strength.energy;
  }
  const std::vector<Derived> scales = derive(energies, [&](const std::vector<double>& means) {
    for (std::size_t step = 0; step < means.size(); ++step) mean_curve[step].strength.energy = means[step];
    return std::vector{scale_t0(mean_curve).value_or(std::nan("")),
                       scale_w0(mean_curve).value_or(std::nan(""))};
  });
  return {means_of(energies), scales[0], scales[1]};
}

}  // namespace ql
