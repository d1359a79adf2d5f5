// Heavy quarks, whose solutions fall by many orders of magnitude in time.
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace slices_test {
namespace {

constexpr Coord dims{2, 2, 2, 48};

std::vector<double> slice_norms(const Array& field) {
  std::vector<double> norms(dims[time_axis]);
  for (int t = 0; t < dims[time_axis]; ++t) norms[t] = length(column(field, t, dims[time_axis]));
  return norms;
}

/// Noise on the first time slice.
Array wall_noise(std::size_t size) {
  Array b = formula(2, static_cast<std::int64_t>(size) / dims[time_axis]);
  b.resize(size);
  return b;
}

}  // namespace

TEST_CASE("with stop=slices every action and method meets the tolerance on every time slice", "[solvers]") {
  const auto [action, site_size, options, part] = GENERATE(table<std::string, int, std::string, int>({
      {"action=clover mass=2 csw=1", 12, "", QL_M},
      {"action=clover mass=2 csw=1", 12, "precision=16", QL_M},
      {"action=wilson mass=2", 12, "method=multigrid mg_vectors=4 mg_block=2,2,2,4", QL_M},
      {"action=wilson mass=2 mu=0.3", 6, "system=schur method=block-cg", QL_SCHUR},
      {"action=brillouin mass=3", 12, "system=normal", QL_NORMAL},
      {"action=staggered mass=-2 c3=-0.04", 3, "", QL_M},
      {"action=mobius mass=0.9 m5=1 b=1.5 c=0.5 ls=4", 48, "", QL_M},
  }));
  CAPTURE(action, options);
  const Host host(dims, "partition=0,0,0,1", action);
  const Array b = wall_noise(volume(dims) * site_size);
  const auto worst_slice = [&](const char* stop) {
    const Solution solution = host.solve(options + " tolerance=1e-9 stop=" + stop, b);
    CHECK(solution.status == QL_OK);
    CHECK(solution.residual <= 1e-9);
    const std::vector<double> x = slice_norms(solution.x);
    const std::vector<double> r = slice_norms(b + -1 * host.apply(part, solution.x));
    double worst = 0;
    for (std::size_t t = 0; t < x.size(); ++t) worst = std::max(worst, r[t] / x[t]);
    return worst;
  };
  CHECK(worst_slice("slices") <= 1e-9);
  CHECK(worst_slice("norm") > 1e-4);
}

TEST_CASE("slices that cannot be reached are reported, and those that are zero are not sought", "[solvers]") {
  const Array b = wall_noise(volume(dims) * 12);
  const Solution cut = Host(dims, "", "action=wilson mass=20").solve("stop=slices max_iterations=6", b);
  CHECK(cut.status == QL_NOT_CONVERGED);
  CHECK(cut.message.find("on some time slices") != std::string::npos);
  CHECK(Host(dims, "", "action=wilson kappa=0").solve("stop=slices", b).status == QL_OK);
  CHECK(Host(dims, "", "action=wilson mass=1e9").solve("stop=slices", b).status == QL_OK);
  CHECK(Host(dims, "", "action=wilson mass=2")
            .solve("stop=slices", joined({b, 0 * b, 1e-250 * b}), {}, 3)
            .status == QL_OK);
}

}  // namespace slices_test
