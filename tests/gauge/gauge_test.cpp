#include <Eigen/Core>
#include <cmath>

#include "gauge/application_links.hpp"
#include "gauge/observables/observables.hpp"
#include "gauge/paths.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "options/settings.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace {

LatticeSettings settings(const std::string& words) {
  return lattice_settings(Options(options::lattice, words), 0);
}

/// The product along a path from every site, link by link.
Array walked(const Array& links, const Coord& dims, const Path& path) {
  Array all;
  for (std::int64_t site = 0; site < volume(dims); ++site) {
    using Matrix = Eigen::Matrix<Complex, 3, 3, Eigen::RowMajor>;
    Matrix product = Matrix::Identity();
    Coord x = lexical_coord(site, dims) + path.start;
    for (const int direction : path.steps) {
      const bool back = direction % 2 == 1;
      const Matrix u(&links[36 * lexical_index(wrapped(back ? x + step_of(direction) : x, dims), dims) +
                            9 * (direction / 2)]);
      product *= back ? Matrix(u.adjoint()) : u;
      x = x + step_of(direction);
    }
    all.insert(all.end(), product.data(), product.data() + 9);
  }
  return all;
}

Array heat_bath(const std::string& lattice_options, const std::vector<const char*>& runs) {
  constexpr Coord dims{4, 2, 4, 6};
  const auto lattice = serial_lattice(dims, lattice_options);
  const auto gauge = make(ql_gauge_create, ql_gauge_destroy, lattice.get(), nullptr);
  for (const char* run : runs) ok(ql_gauge_heatbath(gauge.get(), run));
  Array links(volume(dims) * 36);
  ok(ql_gauge_export(gauge.get(), nullptr, links.data()));
  return links;
}

double mean_plaquette(double beta, int measurements) {
  Lattice lattice({4, 4, 4, 4});
  GaugeField gauge(lattice);
  run_heat_bath(gauge, {.action = {beta}, .updates = 30, .overrelaxation = 2, .seed = 7});
  double sum = 0;
  for (int i = 0; i < measurements; ++i) {
    run_heat_bath(gauge, {.action = {beta}, .updates = 1, .overrelaxation = 2, .seed = 7});
    sum += plaquette(gauge.links());
  }
  return sum / measurements;
}

}  // namespace

TEST_CASE("path products reach through corner halos, and further than the lattice is long", "[gauge]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  const Coord dims = GENERATE(Coord{2, 2, 2, 2}, Coord{4, 6, 2, 4});
  const std::string partition = GENERATE("0,0,0,0", "1,1,1,1", "1,0,0,1");
  CAPTURE(backend, extents_text(dims), partition);
  Lattice lattice(dims, settings("threads=2 backend=" + backend + " partition=" + partition));
  const Array links = formula_links(dims);
  GaugeField gauge(lattice);
  ApplicationLinks(lattice, {}, links.data()).import_to(gauge);

  const Path corner{{forward(0), backward(1), forward(2), backward(3), backward(3)}};
  const Path straight{{backward(0), backward(0), backward(0)}, along(2)};
  const MatrixField sum(lattice, matrix_shape(1));
  sum_paths(sum, gauge.links(), {{corner, straight}});
  Array result(volume(dims) * 9);
  export_plain(sum, result.data());
  CHECK(distance(result, walked(links, dims, corner) + walked(links, dims, straight)) < 1e-15);
}

TEST_CASE("the plaquette of the formula links is the reference value", "[gauge]") {
  const Host host({6, 4, 8, 12}, "backend=" + GENERATE(from_range(backend_names())), "action=wilson");
  double value = 0;
  ok(ql_gauge_plaquette(host.gauge.get(), &value));
  CHECK(std::abs(value - 0.408146301959409) < 1e-14);
}

TEST_CASE("links are compressed only where that is exact", "[gauge]") {
  constexpr Coord dims{2, 2, 2, 4};
  Lattice lattice(dims);
  const auto compressible = [&](const Array& links, Reunitarise reunitarise) {
    GaugeField gauge(lattice, reunitarise);
    ApplicationLinks(lattice, {}, links.data()).import_to(gauge);
    return std::pair{gauge.compressible(Precision::f64), gauge.compressible(Precision::f32)};
  };
  Array links = formula_links(dims);
  CHECK(compressible(links, Reunitarise::off) == std::pair{true, true});
  links[100] += 3e-7;
  CHECK(compressible(links, Reunitarise::off) == std::pair{false, true});
  CHECK(compressible(links, Reunitarise::on) == std::pair{true, true});
  // A boundary sign folded into a link gives it determinant -1.
  for (int k = 0; k < 9; ++k) links[k] = -links[k];
  CHECK(compressible(links, Reunitarise::off) == std::pair{false, false});
}

TEST_CASE("overrelaxation moves the links and keeps the action", "[gauge]") {
  Lattice lattice({4, 4, 2, 6});
  GaugeField gauge(lattice);
  ApplicationLinks(lattice, {}, formula_links({4, 4, 2, 6}).data()).import_to(gauge);
  const double action = plaquette(gauge.links());
  const double trace = link_trace(gauge.links());
  gauge.evolve([](MatrixSpan links) { overrelax(links, {}); });
  CHECK(std::abs(plaquette(gauge.links()) - action) < 1e-13);
  CHECK(std::abs(link_trace(gauge.links()) - trace) > 1e-3);
}

TEST_CASE("overrelaxation also keeps the one-loop Symanzik action", "[gauge]") {
  Lattice lattice({4, 4, 4, 4});
  GaugeField gauge(lattice);
  gauge.set_random(1);
  const GaugeAction action = GaugeAction{6}.one_loop(0.86, 4);
  const double before = action.value(gauge.links());
  const double trace = link_trace(gauge.links());
  gauge.evolve([&](MatrixSpan links) { overrelax(links, action); });
  CHECK(std::abs(action.value(gauge.links()) / before - 1) < 1e-13);
  CHECK(std::abs(link_trace(gauge.links()) - trace) > 1e-3);
}

TEST_CASE("the heat-bath gives the known plaquettes at strong and weak coupling", "[gauge]") {
  // Each bound is four standard errors of its mean, and at beta = 6 includes that of the reference.
  CHECK(std::abs(mean_plaquette(1, 200) - (1.0 / 18 + 1.0 / 216)) < 0.0018);
  CHECK(std::abs(mean_plaquette(6, 200) - 0.596) < 0.005);
}

TEST_CASE("the heat-bath gives the same bits on any CPU back end and threads, and in any instalments",
          "[gauge][gpu]") {
  const Array reference = heat_bath("backend=scalar threads=1", {"beta=5.7 updates=2 seed=3"});
  for (const std::string& backend : backend_names()) {
    const Array found = heat_bath("threads=3 partition=0,1,0,1 backend=" + backend,
                                  {"beta=5.7 updates=1 seed=3", "beta=5.7 updates=1 seed=3"});
    // A GPU has a logarithm and a cosine of its own, and so agrees with a CPU only to rounding.
    const bool is_cpu = choose_backend(backend).memory->device == nullptr;
    CHECK(found == (is_cpu ? reference : heat_bath("backend=" + backend, {"beta=5.7 updates=2 seed=3"})));
    // Further sweeps would magnify that rounding.
    const char* const once = "beta=5.7 updates=1 overrelaxation=0 seed=3";
    CHECK(distance(heat_bath("backend=" + backend, {once}), heat_bath("backend=scalar", {once})) < 1e-13);
  }
  CHECK(distance(heat_bath("", {"beta=5.7 updates=2 seed=4"}), reference) > 0.1);
}

TEST_CASE("a loop of import, heat-bath and export samples the plaquette of an unbroken run", "[gauge]") {
  const Host host({4, 4, 4, 4}, "threads=1", "action=wilson");
  constexpr int discarded = 30;
  constexpr int measured = 300;
  double mean = 0;
  for (int update = 0; update < discarded + measured; ++update) {
    ok(ql_gauge_import(host.gauge.get(), nullptr, host.links().data()));
    ok(ql_gauge_heatbath(host.gauge.get(), "beta=5.7 updates=1 overrelaxation=0"));
    double found = 0;
    ok(ql_gauge_plaquette(host.gauge.get(), &found));
    if (update >= discarded) mean += found / measured;
  }
  // The statistical error is about 0.002.
  CHECK(std::abs(mean - 0.560) < 0.008);
}
