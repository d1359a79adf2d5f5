#include "measure/hadrons.hpp"

namespace ql {

Hadrons hadrons(FieldView propagator) {
  const int times = propagator.lattice().geometry().global[time_axis];
  Hadrons result;
  const std::vector<Complex> all = mesons(propagator, propagator, at_rest);
  const auto meson = [&](int sink, int source, int t) {
    return all[(sink * gamma_count + source) * times + t].real();
  };
  for (int t = 0; t < times; ++t) {
    for (int n = 0; n < gamma_count; ++n) result.mesons[n].push_back(meson(n, n, t));
    // gamma_t gamma5 is -gamma_x gamma_y gamma_z.
    result.a4_p.push_back(-meson(0b0111, 0b1111, t));
  }
  if (abi::colours != 3) return result;

  const auto projected = [&](const std::vector<Complex>& traces) {
    std::vector<Complex> correlator(times);
    for (int t = 0; t < times; ++t) {
      const auto trace = [&](int n) { return traces[n * times + t]; };
      correlator[t] = (trace(0) + trace(0b1000) - Complex(0, 1) * (trace(0b0011) + trace(0b1011))) / 2.0;
    }
    return correlator;
  };
  result.nucleon = projected(nucleon(propagator, propagator, at_rest));
  result.delta = projected(delta(propagator, at_rest));
  return result;
}

}  // namespace ql
