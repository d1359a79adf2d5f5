#include "measure/pion.hpp"

#include <cmath>

#include "gauge/application_links.hpp"
#include "operators/wilson/wilson_operator.hpp"
#include "options/settings.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace pion_test {
namespace {

constexpr Coord dims{4, 2, 2, 6};

std::vector<double> pion_on(const LatticeSettings& settings) {
  Lattice lattice(dims, settings);
  const auto gauge = std::make_shared<GaugeField>(lattice);
  ApplicationLinks(lattice, {}, formula_links(dims).data()).import_to(*gauge);
  WilsonOperator dirac(gauge, WilsonParameters::from_kappa(0.1, 1, {1, 1, 1, -1}));
  QuarkSource source(*gauge, periodic, {});
  Solver solver(lattice);
  return measure_pion(solver, dirac, {}, source).correlator;
}

}  // namespace

TEST_CASE("the pion is the sum of the squared propagator over each time slice", "[measure]") {
  const Host host(dims, "", "action=clover kappa=0.1 csw=1");
  Array expected(dims[3]);
  // The columns are solved in the same batches as the pion's, so the two agree far below the solver's
  // tolerance.
  constexpr int columns = 12;
  Array sources(volume(dims) * columns * columns);
  for (int k = 0; k < columns; ++k) sources[k * volume(dims) * columns + k] = 1;
  const Array x = host.solve("", sources, {}, columns).x;
  for (int k = 0; k < columns; ++k)
    for (int t = 0; t < dims[3]; ++t)
      expected[t] += std::pow(length(column(column(x, k, columns), t, dims[3])), 2);
  const std::vector<double> pion = pion_on({});
  for (int t = 0; t < dims[3]; ++t) CHECK(std::abs(pion[t] / expected[t] - 1.0) < 1e-12);
}

TEST_CASE("the effective mass of a cosh is its mass, on both sides of the middle", "[measure]") {
  const int extent = GENERATE(2, 8, 96);
  const double mass = GENERATE(0.05, 2.5);
  std::vector<double> correlator(extent);
  for (int t = 0; t < extent; ++t) correlator[t] = std::cosh(mass * (t - extent / 2.0));
  for (int t = 0; t < extent; ++t) CHECK(std::abs(effective_mass(correlator, t).value_or(0) - mass) < 1e-10);
  CHECK_FALSE(effective_mass({1, 2, 3, 2}, 0));
}

}  // namespace pion_test
