#include <cmath>
#include <set>

#include "gauge/application_links.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "measure/quark_source.hpp"
#include "tests/support/catch.hpp"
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
Array source_on(const Array& links, const SourceSettings& source, const BoundaryPhases& boundary = periodic) {
  Lattice lattice(dims);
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
  CHECK(source_on(links, {.kind = wall, .position = position}) ==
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
