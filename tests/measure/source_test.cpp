#include <cmath>
#include <set>

#include "gauge/application_links.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "measure/quark_source.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/gauge_condition.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/host.hpp"
#include "tests/support/properties.hpp"

using namespace ql;
using namespace ql::test;
using enum SourceSettings::Kind;

namespace source_test {
namespace {

constexpr Coord dims{6, 4, 4, 2};
constexpr Coord position{5, 1, 2, 1};

/// Columns 4 and 5, in a field with room for three.
Array source_on(const Array& links, const SourceSettings& source, const BoundaryPhases& boundary = periodic,
                const std::string& options = "") {
  Lattice lattice(dims, lattice_with(options));
  GaugeField gauge(lattice);
  ApplicationLinks(lattice, {}, links.data()).import_to(gauge);
  const Field field(lattice, {.sources = 3});
  QuarkSource(gauge, boundary, source).fill(field, {4, 2});
  return plain_numbers(field);
}

/// The same from a value for each site.
template <class ValueAt>
Array columns_of(const ValueAt& value_at) {
  Array values(3 * volume(dims) * 12);
  for (std::int64_t site = 0; site < volume(dims); ++site)
    for (int i = 0; i < 2; ++i)
      values[(i * volume(dims) + site) * 12 + 4 + i] = value_at(lexical_coord(site, dims));
  return values;
}

}  // namespace

TEST_CASE("point, wall and noise sources lie where they are put", "[measure]") {
  const Array links = formula_links(dims);
  CHECK(source_on(links, {.kind = point, .position = position}) ==
        columns_of([](const Coord& x) { return x == position ? 1 : 0; }));
  CHECK(source_on(links, {.kind = wall, .position = position, .wall_gauge = {}}) ==
        columns_of([](const Coord& x) { return x[3] == 1 ? 1 : 0; }));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "its t is 2", source_on(links, {.position = {0, 0, 0, 2}}));

  const Array noisy = source_on(links, {.kind = noise, .position = position, .seed = 3});
  CHECK(noisy != source_on(links, {.kind = noise, .position = position, .seed = 4}));
  std::set<double> quarter_turns;
  CHECK(noisy == columns_of([&](const Coord& x) {
          if (x[3] != 1) return Complex();
          const Complex value = noisy[lexical_index(x, dims) * 12 + 4];
          CHECK(std::abs(std::pow(value, 4) + 1.0) < 1e-15);
          quarter_turns.insert(std::arg(value));
          return value;
        }));
  CHECK(quarter_turns.size() == 4);
}

TEST_CASE("a wall source is constant in Coulomb gauge", "[measure]") {
  const Array links = formula_links(dims);
  Lattice lattice(dims);
  GaugeField gauge(lattice);
  ApplicationLinks(lattice, {}, links.data()).import_to(gauge);
  const MatrixField transformation(lattice, matrix_shape(1));
  find_gauge_transformation(transformation, gauge, {});
  const Array g = plain_matrices(transformation);
  REQUIRE(gauge_condition(rotated_links(g, links, dims), dims, 3, {}).theta < 1e-14);

  const Array source = source_on(links, {.kind = wall, .position = position});
  const Array ones = columns_of([](const Coord& x) { return x[3] == 1 ? 1 : 0; });
  CHECK(distance(source, ones) > 0.1);
  for (int i = 0; i < 2; ++i) CHECK(distance(rotated(g, column(source, i, 3)), column(ones, i, 3)) < 1e-15);
  CHECK(length(column(source, 2, 3)) == 0);
  REQUIRE_ERROR(QL_NOT_CONVERGED, "the slice t=1",
                source_on(links, {.kind = wall, .position = position, .wall_gauge = {{.max_iterations = 2}}}));
}

TEST_CASE("a wall's Gaussian profile falls with the shortest distance", "[measure]") {
  const Array links = unit_links(dims);
  const Array expected = columns_of([](const Coord& x) {
    int squared = 0;
    for (int mu = 0; mu < 3; ++mu) {
      const int steps = std::min(std::abs(x[mu] - position[mu]), dims[mu] - std::abs(x[mu] - position[mu]));
      squared += steps * steps;
    }
    return x[3] == 1 ? std::exp(-squared / 2.25) : 0;
  });
  CHECK(distance(source_on(links, {.kind = wall, .position = position, .radius = 1.5}), expected) < 1e-15);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "must be positive", source_on(links, {.kind = wall, .radius = 0}));
}

TEST_CASE("a wall's profile crosses a twisted boundary with the phase that a covariant source takes",
          "[measure]") {
  const Array links = unit_links(dims);
  const BoundaryPhases twisted{std::polar(1.0, 0.7), std::polar(1.0, -0.4), -1, 1};
  const Coord corner{5, 0, 0, 1};
  const Array profile = source_on(links, {.kind = wall, .position = corner, .radius = 1}, twisted);
  const Array covariant =
      source_on(links, {.kind = gaussian, .position = corner, .width = 0.5, .steps = 1}, twisted);
  for (const Coord& x : {Coord{0, 0, 0, 1}, Coord{4, 0, 0, 1}, Coord{5, 3, 0, 1}, Coord{5, 0, 3, 1}}) {
    const std::int64_t place = lexical_index(x, dims) * 12 + 4;
    CHECK(std::abs(profile[place] * std::exp(1.0) - covariant[place] * 16.0) < 1e-14);
  }
}

TEST_CASE("a GPU makes the wall source that the CPU makes", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const SourceSettings source{
      .kind = wall, .position = position, .wall_gauge = {{.tolerance = 1e-4}}, .radius = 2};
  CHECK(distance(source_on(formula_links(dims), source, periodic, on_gpu()),
                 source_on(formula_links(dims), source)) < 1e-11);
}

TEST_CASE("a free Gaussian source is the sum of its plane waves", "[measure]") {
  const int steps = GENERATE(5, 6);
  const Array expected = columns_of([&](const Coord& x) {
    const Coord space{dims[0], dims[1], dims[2], 1};
    Complex sum = 0;
    for (std::int64_t mode = 0; mode < volume(space) && x[3] == position[3]; ++mode) {
      double laplacian = 0;
      double angle = 0;
      for (int mu = 0; mu < 3; ++mu) {
        const double p = M_PI * (2 * lexical_coord(mode, space)[mu] + (mu == 0 ? 1 : 0)) / dims[mu];
        laplacian += 2 * std::cos(p) - 2;
        angle += p * (x[mu] - position[mu]);
      }
      sum += std::polar(1.0, angle) * std::pow(1 + 1.5 * 1.5 / (4 * steps) * laplacian, steps);
    }
    return sum / static_cast<double>(volume(space));
  });
  CHECK(distance(
            source_on(unit_links(dims), {.kind = gaussian, .position = position, .width = 1.5, .steps = steps},
                      {-1, 1, 1, -1}),
            expected) < 1e-14);
}

TEST_CASE("a Gaussian source uses smeared links if it is asked to", "[measure]") {
  const Host host(dims, "", "action=wilson");
  ok(ql_gauge_smear(host.gauge.get(), host.gauge.get(), "ape_steps=2 alpha=0.5 smear_dims=3"));
  SourceSettings source{.kind = gaussian, .position = position, .width = 1, .steps = 3};
  const Array expected = source_on(host.links(), source);
  source.smearing = {Smearing::Kind::ape, 2, 0.5, 3};
  CHECK(source_on(formula_links(dims), source) == expected);
}

}  // namespace source_test
