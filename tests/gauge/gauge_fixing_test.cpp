#include "gauge/update/gauge_fixing.hpp"

#include <cmath>

#include "gauge/application_links.hpp"
#include "gauge/observables/observables.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/gauge_condition.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/properties.hpp"

using namespace ql;
using namespace ql::test;

namespace gauge_fixing_test {

using enum GaugeFixing::Gauge;

namespace {

constexpr Coord dims{4, 2, 6, 4};
constexpr std::int64_t slice_sites = volume(dims) / dims[time_axis];

/// The formula links, before and after gauge fixing.
struct Fixed {
  explicit Fixed(const std::string& options = "")
      : lattice(dims, lattice_with(options)), in(lattice), out(lattice), g(lattice, matrix_shape(1)) {
    set_links(formula_links(dims));
  }
  void set_links(const Array& numbers) {
    in.import_links(ApplicationLinks(lattice, {}, numbers.data()).as_given(lattice));
  }
  GaugeFixingReport run(const GaugeFixing& settings) { return fix_gauge(out, in, settings, g); }
  Array before() const { return plain_links(in); }
  Array after() const { return plain_links(out); }

  Lattice lattice;
  GaugeField in, out;
  MatrixField g;
};

}  // namespace

TEST_CASE("gauge fixing meets the gauge condition and changes no invariant", "[gauge][fixing]") {
  const GaugeFixing::Gauge gauge = GENERATE(coulomb, landau);
  const std::string boundary =
      GENERATE("periodic", "open", "sf phi=0.3,-0.7 phi_end=1,0.2", "open-sf phi_end=1,0.2");
  CAPTURE(static_cast<int>(gauge), boundary);
  Fixed fixed("time_boundary=" + boundary);
  const TimeBoundary& ends = fixed.lattice.time_boundary();
  const int dimensions = gauge == landau ? 4 : 3;
  const GaugeFixingReport report = fixed.run({.gauge = gauge, .tolerance = 1e-20});

  const GaugeCondition start = gauge_condition(fixed.before(), dims, dimensions, ends);
  const GaugeCondition end = gauge_condition(fixed.after(), dims, dimensions, ends);
  CHECK(start.theta > 0.1);
  CHECK(end.theta < 1e-20);
  if (gauge == coulomb) CHECK(std::ranges::max(end.theta_by_slice) < 1e-20);
  CHECK(std::abs(report.theta / end.theta - 1) < 1e-3);
  CHECK(std::abs(report.functional - end.functional) < 1e-14);
  CHECK(end.functional > start.functional + 0.01);

  CHECK(std::abs(plaquette(fixed.out.links()) - plaquette(fixed.in.links())) < 1e-14);
  CHECK(std::abs(rectangle(fixed.out.links()) - rectangle(fixed.in.links())) < 1e-14);
  if (ends.kind != TimeBoundary::Kind::open_sf) {
    CHECK(std::abs(polyakov_loop(fixed.out.links()) - polyakov_loop(fixed.in.links())) < 1e-14);
    CHECK(distance(fixed.after(), rotated_links(plain_matrices(fixed.g), fixed.before(), dims)) < 1e-15);
  }
  CHECK(fixed.out.compressible(Precision::f64));
}

TEST_CASE("gauge fixing takes a pure gauge field near 1 back to unit links", "[gauge][fixing]") {
  // The formula matrices are too rough for this, since unit links have Gribov copies with a Polyakov loop.
  Array g = unit_links(dims);
  const Array rough = formula_matrices(5, volume(dims));
  std::copy_n(rough.begin(), 5 * abi::matrix_size, g.begin());
  g.resize(rough.size());
  Fixed fixed;
  fixed.set_links(rotated_links(g, unit_links(dims), dims));
  CHECK(distance(fixed.before(), unit_links(dims)) > 0.1);
  CHECK(std::abs(fixed.run({.gauge = landau, .tolerance = 1e-26}).functional - 1) < 1e-14);
  CHECK(distance(fixed.after(), unit_links(dims)) < 1e-12);
}

TEST_CASE("gauge fixing gives the same bits in place, and with any back end and threads", "[gauge][fixing]") {
  const GaugeFixing settings{.gauge = GENERATE(coulomb, landau), .tolerance = 1e-8};
  Fixed first;
  const int iterations = first.run(settings).iterations;
  for (const std::string& backend : cpu_backend_names()) {
    CAPTURE(backend);
    Fixed other("threads=3 backend=" + backend);
    CHECK(fix_gauge(other.in, other.in, settings).iterations == iterations);
    CHECK(other.before() == first.after());
    CHECK(other.run(settings).iterations == 0);
    CHECK(other.after() == first.after());
  }
}

TEST_CASE("one slice gets the Coulomb gauge that it has when all are fixed", "[gauge][fixing]") {
  Fixed all;
  all.run({});
  Array expected = unit_links(dims);
  expected.resize(volume(dims) * abi::matrix_size);
  constexpr std::int64_t size = slice_sites * abi::matrix_size;
  std::copy_n(plain_matrices(all.g).begin() + 2 * size, size, expected.begin() + 2 * size);
  const GaugeFixingReport report = find_gauge_transformation(all.g, all.in, {.slice = 2});
  CHECK(plain_matrices(all.g) == expected);
  const GaugeCondition condition = gauge_condition(all.after(), dims, 3, {});
  CHECK(std::abs(report.theta / condition.theta_by_slice[2] - 1) < 1e-5);
}

TEST_CASE("overrelaxation saves iterations of gauge fixing", "[gauge][fixing]") {
  Fixed fixed;
  CHECK(3 * fixed.run({.gauge = landau}).iterations <
        2 * fixed.run({.gauge = landau, .overrelaxation = 1}).iterations);
}

TEST_CASE("gauge fixing that runs out of iterations fails, and keeps what it has reached", "[gauge][fixing]") {
  Fixed fixed;
  REQUIRE_ERROR(QL_NOT_CONVERGED, "Landau gauge was not reached in 13 iterations",
                fixed.run({.gauge = landau, .max_iterations = 13}));
  CHECK(gauge_condition(fixed.after(), dims, 4, {}).theta <
        0.1 * gauge_condition(fixed.before(), dims, 4, {}).theta);
  CHECK(std::abs(plaquette(fixed.out.links()) - plaquette(fixed.in.links())) < 1e-14);
  REQUIRE_ERROR(QL_NOT_CONVERGED, "the slice t=3 misses",
                find_gauge_transformation(fixed.g, fixed.in, {.max_iterations = 0, .slice = 3}));
}

TEST_CASE("gauge fixing refuses bad settings and links that hold signs", "[gauge][fixing]") {
  Fixed fixed;
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "positive number, not 0", fixed.run({.tolerance = 0}));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "-1 iterations", fixed.run({.max_iterations = -1}));
  for (const double omega : {0.5, 2.0, std::nan("")})
    REQUIRE_ERROR(QL_INVALID_ARGUMENT, "less than 2", fixed.run({.overrelaxation = omega}));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "only Coulomb gauge", fixed.run({.gauge = landau, .slice = 0}));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "counts from 0", fixed.run({.slice = -1}));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "ends at t=3", fixed.run({.slice = 4}));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "no links yet", fix_gauge(fixed.in, fixed.out, {}));
  Fixed other;
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "same lattice", fix_gauge(other.out, fixed.in, {}));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "one colour matrix", fix_gauge(fixed.out, fixed.in, {}, other.g));

  Array links = formula_links(dims);
  for (std::int64_t site = volume(dims) - slice_sites; site < volume(dims); ++site)
    for (int k = 0; k < abi::matrix_size; ++k) links[(site * axes + time_axis) * abi::matrix_size + k] *= -1;
  fixed.set_links(links);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "antiperiodic sign", fixed.run({.gauge = landau}));
  CHECK(!fixed.out.has_links());
  CHECK(fixed.run({}).theta == other.run({}).theta);
}

TEST_CASE("a GPU fixes the gauge as the CPU does", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const GaugeFixing settings{.gauge = GENERATE(coulomb, landau), .tolerance = 1e-4};
  Fixed cpu("time_boundary=open-sf");
  Fixed gpu("time_boundary=open-sf " + on_gpu());
  const GaugeFixingReport expected = cpu.run(settings);
  const GaugeFixingReport found = gpu.run(settings);
  CHECK(found.iterations == expected.iterations);
  CHECK(std::abs(found.functional - expected.functional) < 1e-13);
  CHECK(distance(gpu.after(), cpu.after()) < 1e-11);
}

}  // namespace gauge_fixing_test
