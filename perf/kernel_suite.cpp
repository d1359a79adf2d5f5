// Times one kernel or solver, and compares it with the limits of the machine.
#include <algorithm>

#include "perf/machine.hpp"
#include "perf/suites.hpp"

namespace ql {

std::vector<BenchRow> bench_kernel(const BenchSetup& setup) {
  Lattice lattice(setup.dims, setup.lattice, setup.comm);
  const KernelRate rate = Workload(lattice, setup.workload).measure(setup.budget);
  const double peak = peak_gflops(lattice, setup.workload.precision);
  const double bandwidth = bandwidth_gbs(lattice);
  return {with_energy({{"backend", lattice.backend().name},
                       {"lattice", extents_text(setup.dims)},
                       {"precision", bits(setup.workload.precision)},
                       {"ranks", setup.comm->size()},
                       {"threads", lattice.team().threads()},
                       {"seconds", rate.seconds},
                       {"gflops", rate.gflops},
                       {"gbs", rate.gbs},
                       {"fraction_of_peak", rate.gflops / peak},
                       {"fraction_of_roofline", std::max(rate.gflops / peak, rate.gbs / bandwidth)},
                       {"peak_gflops", peak},
                       {"triad_gbs", bandwidth}},
                      rate)};
}

}  // namespace ql
