#include <Eigen/Core>
#include <cmath>
#include <numbers>

#include "gauge/observables/flow.hpp"
#include "gauge/update/heat_bath.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "measure/statistics.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"

using namespace ql;
using namespace ql::test;

namespace observables_test {
namespace {

constexpr double turn = 2 * std::numbers::pi;

/// exp(i angle diag(1, -1, 0)) on each link.
MatrixField abelian_links(Lattice& lattice, FunctionRef<double(const Coord& x, int mu)> angle) {
  const Coord dims = lattice.geometry().global;
  Array numbers = unit_links(dims);
  for (std::int64_t link = 0; link < axes * volume(dims); ++link) {
    numbers[9 * link] = std::polar(1.0, angle(lexical_coord(link / axes, dims), static_cast<int>(link % axes)));
    numbers[9 * link + 4] = std::conj(numbers[9 * link]);
  }
  MatrixField links(lattice, matrix_shape(axes));
  import_plain(links, numbers.data());
  return links;
}

}  // namespace

TEST_CASE("a field of constant flux has its exact loops, energy and charge, and does not flow", "[gauge]") {
  constexpr int length = 6;
  constexpr double flux = turn / (length * length);
  Lattice lattice({length, length, length, length},
                  lattice_with("backend=" + GENERATE(from_range(cpu_backend_names()))));
  const MatrixField links = abelian_links(lattice, [](const Coord& x, int mu) {
    return mu % 2 == 1 ? flux * x[mu - 1] : x[mu] == length - 1 ? -flux * length * x[mu + 1] : 0;
  });
  CHECK(std::abs(rectangle(links) - (7 + 2 * std::cos(2 * flux)) / 9) < 1e-14);
  const FieldStrength strength = flowed_strength(links, {.time = 0.02});
  CHECK(std::abs(strength.charge - 2 * std::pow(std::sin(flux) / flux, 2)) < 1e-12);
  CHECK(std::abs(strength.energy - 4 * std::pow(std::sin(flux), 2)) < 1e-13);
}

TEST_CASE("the Polyakov loop is the ordered product along t", "[gauge]") {
  constexpr Coord dims{2, 4, 2, 6};
  Lattice lattice(dims, lattice_with(GENERATE("", "partition=0,0,0,1")));
  const Array numbers = formula_links(dims);
  const std::int64_t slice = volume(dims) / dims[3];
  Complex sum = 0;
  using Matrix = Eigen::Matrix<Complex, 3, 3, Eigen::RowMajor>;
  for (std::int64_t start = 0; start < slice; ++start) {
    Matrix line = Matrix::Identity();
    for (int t = 0; t < dims[3]; ++t) line *= Matrix(&numbers[36 * (start + t * slice) + 27]);
    sum += line.trace();
  }
  const MatrixField links(lattice, matrix_shape(axes));
  set_formula_links(links);
  CHECK(std::abs(polyakov_loop(links) - sum / (3.0 * static_cast<double>(slice))) < 1e-14);
}

TEST_CASE("a weak wave flows as heat does, and the flow's error is of third order", "[gauge]") {
  Lattice lattice({8, 2, 2, 2});
  const MatrixField wave = abelian_links(
      lattice, [](const Coord& x, int mu) { return mu == 1 ? 1e-4 * std::sin(turn * x[0] / 8) : 0; });
  const std::vector<FlowPoint> curve = flow_curve(wave, {.time = 0.7});
  const double momentum = 2 * std::sin(turn / 16);
  CHECK(curve.size() == 36);
  CHECK(std::abs(curve.back().strength.energy / curve[0].strength.energy -
                 std::exp(-2 * momentum * momentum * 0.7)) < 1e-6);

  set_formula_links(wave);
  const auto energy = [&](double step) { return flowed_strength(wave, {0.2, step}).energy; };
  CHECK(std::abs(std::log2((energy(0.01) - energy(0.005)) / (energy(0.005) - energy(0.0025))) - 3) < 0.2);
}

TEST_CASE("t0 and w0 are where the curve crosses 0.3", "[gauge]") {
  std::vector<FlowPoint> curve;
  for (int i = 0; i <= 200; ++i) curve.push_back({0.02 * i, {0.03, 0}});
  CHECK(std::abs(scale_t0(curve).value_or(0) - std::sqrt(10)) < 1e-4);
  CHECK(std::abs(scale_w0(curve).value_or(0) - std::pow(5, 0.25)) < 1e-4);
  curve.resize(100);
  CHECK(!scale_t0(curve));
  CHECK(!scale_w0(curve));
}

TEST_CASE("with rectangles, overrelaxation keeps the action on extents of any length", "[gauge]") {
  Lattice lattice({4, 6, 10, 4}, lattice_with("threads=2 partition=0,1,1,0"));
  const GaugeAction action{2, GaugeAction::iwasaki};
  const MatrixField links(lattice, matrix_shape(axes));
  set_formula_links(links);
  const double before = action.value(links);
  const double loops = plaquette(links);
  overrelax(links, action);
  CHECK(std::abs(action.value(links) / before - 1) < 1e-13);
  CHECK(std::abs(plaquette(links) - loops) > 1e-4);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "at least 4",
                require_local_updates(action, Lattice({4, 4, 2, 4}).geometry()));
}

TEST_CASE("each action's heat-bath keeps the identity of Schwinger and Dyson", "[gauge]") {
  const GaugeAction action =
      GENERATE(GaugeAction{5.7}, GaugeAction{4.2, GaugeAction::symanzik},
               GaugeAction{2.3, GaugeAction::iwasaki}, GaugeAction{0.8, GaugeAction::dbw2});
  CAPTURE(action.c1);
  Lattice lattice({4, 4, 4, 4}, lattice_with("threads=1"));
  GaugeField gauge(lattice);
  run_heat_bath(gauge, {action, 15, 0, 2});
  // The mean of the squared force is that of the action's Laplacian, in which each link of a loop counts 4/3.
  std::vector<double> ratios;
  for (int i = 0; i < 40; ++i) {
    run_heat_bath(gauge, {action, 1, 0, 2});
    const MatrixField force(lattice, matrix_shape(axes));
    Workspace workspace(lattice);
    action.add_force(force, gauge.links(), workspace);
    const double loops =
        24 * action.c0() * plaquette(gauge.links()) + 72 * action.c1 * rectangle(gauge.links());
    ratios.push_back(2 * real_product(force, force) / (4.0 / 3 * action.beta * 256 * loops));
  }
  const Estimate ratio = estimate(ratios);
  CHECK(ratio.error < 0.006);
  CHECK(std::abs(ratio.mean - 1) < 3.5 * ratio.error);
}

TEST_CASE("masked steps have an inverse, and on unit links a known Jacobian", "[gauge][gpu]") {
  Lattice lattice({2, 4, 2, 6}, lattice_with("backend=" + GENERATE(from_range(backend_names()))));
  StoutMap map(lattice, {.steps = 2, .weight = 0.05}, StoutMap::Order::masked);
  const MatrixField links = abelian_links(lattice, [](const Coord&, int) { return 0.0; });
  map.apply(links);
  CHECK(std::abs(map.log_jacobian() / (2 * 32 * 96 * std::log(1 - 6 * 0.05)) - 1) < 1e-14);

  set_formula_links(links);
  const MatrixField back(lattice, links.shape());
  copy(back, map.apply(links));
  CHECK(plaquette(back) > plaquette(links) + 0.1);
  map.invert(back);
  combine(back, 1, -1, links);
  CHECK(std::sqrt(real_product(back, back)) < 1e-12);
}

}  // namespace observables_test
