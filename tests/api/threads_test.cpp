// The library among a host's own threads.
#include <omp.h>
#include <sched.h>

#include <cfenv>
#include <future>

#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace threads_test {
namespace {

struct Job {
  const char *lattice, *action, *solver;
  int site_size;

  Array operator()() const {
    constexpr Coord dims{4, 2, 4, 6};
    const Host host(dims, lattice, action);
    ok(ql_gauge_heatbath(host.gauge.get(), "beta=6 updates=1 overrelaxation=0"));
    return host.solve(fmt::format("tolerance=1e-3 {}", solver), formula(2, volume(dims) * site_size)).x;
  }
};

constexpr std::array jobs{
    Job{"threads=3 fuse=on partition=0,0,1,1", "action=clover kappa=0.08 csw=1", "precision=16", 12},
    Job{"threads=3 progress=thread partition=0,0,0,1", "action=mobius mass=0.5 m5=1 b=1.5 c=0.5 ls=2", "", 24},
    Job{"threads=2", "action=wilson kappa=0.08", "method=multigrid mg_vectors=2 mg_rounds=1", 12},
    Job{"threads=4 reproducible=on", "action=staggered mass=1 c3=0.1", "", 3},
    Job{"threads=2 partition=1,0,0,1", "action=brillouin mass=2 stout_steps=1 rho=0.1", "method=block-cg", 12}};

}  // namespace

TEST_CASE("host threads use a lattice each at once, and get the bits that each would alone", "[api][threads]") {
  std::vector<std::future<Array>> together;
  together.reserve(jobs.size());
  for (const Job& job : jobs) together.push_back(std::async(std::launch::async, job));
  for (std::size_t i = 0; i < jobs.size(); ++i) CHECK(together[i].get() == jobs[i]());
}

TEST_CASE("inside a parallel region, with or without nesting, calls give the usual bits", "[api][threads]") {
  const int usual_levels = omp_get_max_active_levels();
  omp_set_max_active_levels(GENERATE(1, 2));
  std::array<Array, jobs.size()> found;
#pragma omp parallel for num_threads(2)
  for (std::size_t i = 0; i < jobs.size(); ++i) found[i] = jobs[i]();
  omp_set_max_active_levels(usual_levels);
  for (std::size_t i = 0; i < jobs.size(); ++i) CHECK(found[i] == jobs[i]());
}

// ctest runs this under OMP_THREAD_LIMIT=2 too, where a team of three or four gets two threads.
TEST_CASE("with fewer threads than were asked for, calls give the bits of a single one",
          "[api][threads][few]") {
  for (const Job& job : jobs) {
    const int usual_levels = omp_get_max_active_levels();
    omp_set_max_active_levels(0);
    const Array alone = job();
    omp_set_max_active_levels(usual_levels);
    CHECK(job() == alone);
  }
}

TEST_CASE("calls leave the host's OpenMP settings, affinity and rounding alone", "[api][threads]") {
  const auto settings = [] {
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    return std::array{omp_get_max_threads(), omp_get_dynamic(), omp_get_max_active_levels(), CPU_COUNT(&cpus),
                      std::fegetround()};
  };
  const auto before = settings();
  jobs[0]();
  CHECK(settings() == before);
}

}  // namespace threads_test
