#include <random>

#include "gauge/path_factoring.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"
#include "tests/support/formulas.hpp"

using namespace ql;
using namespace ql::test;

namespace path_factoring_test {
namespace {

/// Paths that often begin or end alike, since they use few directions and weights.
PathSum random_paths(std::mt19937& random) {
  constexpr std::array steps{forward(0), backward(0), forward(time_axis), backward(time_axis)};
  constexpr std::array weights{1.0, 1.0, -0.5, 0.0};
  PathSum sum(1 + random() % 12);
  for (Path& path : sum) {
    path.steps.resize(1 + random() % 8);
    for (int& step : path.steps) step = steps[random() % steps.size()];
    path.start = along(1, static_cast<int>(random() % 4 / 3));
    path.weight = weights[random() % weights.size()];
  }
  return sum;
}

constexpr Coord dims{4, 2, 2, 4};

Array multiplied_out(const Array& u, const std::vector<PathSum>& sums, const Coord& extents = dims) {
  std::vector<Array> values;
  for (std::int64_t site = 0; site < volume(extents); ++site)
    for (const PathSum& sum : sums) {
      Dense total(3);
      for (const Path& path : sum) {
        const Coord start = wrapped(lexical_coord(site, extents) + path.start, extents);
        total = total + path.weight * link_product(u, extents, start, path.steps);
      }
      values.push_back(total.entries);
    }
  return joined(values);
}

}  // namespace

TEST_CASE("a factored sum of any paths equals the sum of their products", "[gauge][gpu]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  Lattice lattice(dims, lattice_with("partition=0,0,0,1 backend=" + backend));
  // These matrices are not unitary, so no pair of them cancels.
  const Array u = formula(5, volume(dims) * axes * abi::matrix_size);
  const MatrixField links = imported_links(lattice, u);
  const MatrixField out(lattice, matrix_shape(2));
  std::mt19937 random(1);
  for (int trial = 0; trial < 12; ++trial) {
    const std::vector<PathSum> sums{random_paths(random), random_paths(random)};
    sum_paths(out, links, sums);
    CAPTURE(backend, trial);
    CHECK(distance(plain_numbers(out), multiplied_out(u, sums)) < 1e-14);
  }
}

TEST_CASE("unitary links and stored pairs of links leave any sum of paths as it is", "[gauge][gpu]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  Lattice lattice(dims, lattice_with("partition=0,0,0,1 backend=" + backend));
  const Array u = formula_links(dims);
  const Shortcuts shortcuts{true, {{forward(0), forward(0)}, {backward(time_axis), forward(0)}}};
  std::vector<PathSum> stored(axes);
  for (int mu = 0; mu < axes; ++mu) stored[mu] = {Path{{forward(mu)}}};
  for (const auto& [first, second] : shortcuts.pairs) stored.push_back({Path{{first, second}}});
  const MatrixField with_pairs(lattice, matrix_shape(axes + 2));
  sum_paths(with_pairs, imported_links(lattice, u), stored);
  const MatrixField out(lattice, matrix_shape(2));
  std::mt19937 random(2);
  for (int trial = 0; trial < 12; ++trial) {
    const std::vector<PathSum> sums{random_paths(random), random_paths(random)};
    sum_paths_quickly(out, with_pairs, sums, shortcuts);
    CAPTURE(backend, trial);
    CHECK(distance(plain_numbers(out), multiplied_out(u, sums)) < 1e-14);
  }
}

TEST_CASE("paths that read more matrices than the kernel remembers are summed all the same", "[gauge]") {
  constexpr Coord wide{8, 8, 4, 4};
  Lattice lattice(wide, lattice_with("backend=" + GENERATE(from_range(cpu_backend_names()))));
  const Array u = formula_links(wide);
  PathSum sum;
  for (int start = 0; start < 150; ++start)
    for (int mu = 0; mu < axes; ++mu)
      sum.push_back({{forward(mu)}, lexical_coord(start, {5, 5, 3, 2}), 1.0 + start});
  const MatrixField out(lattice, matrix_shape(1));
  sum_paths(out, imported_links(lattice, u), {sum});
  CHECK(distance(plain_numbers(out), multiplied_out(u, {sum}, wide)) < 1e-14);
}

TEST_CASE("the force on a link takes 13 products with plaquettes, and 51 with rectangles too", "[gauge]") {
  const Lattice lattice({4, 4, 4, 4});
  Shortcuts shortcuts{.has_unitary_links = true};
  for (int mu = 0; mu < axes; ++mu) shortcuts.pairs.push_back({forward(mu), forward(mu)});
  // Counts the products that need only two rows, and those that need all three.
  const auto products_in_force = [&](const PathSum& loops) {
    std::array<int, 2> counts{};
    for (const auto& operation : FactoredPaths(loops_by_link(loops), lattice.geometry(), shortcuts).operations)
      counts.at(operation.rows - 2) += operation.factor_count - 1;
    return counts;
  };
  PathSum loops = plaquette_loops();
  CHECK(products_in_force(loops) == std::array{4 * 12, 4 * 1});
  std::ranges::copy(rectangle_loops(), std::back_inserter(loops));
  CHECK(products_in_force(loops) == std::array{4 * 48, 4 * 3});
}

TEST_CASE("a lattice keeps a bounded number of path programs, and makes a dropped one again", "[gauge]") {
  Lattice lattice({2, 2, 2, 2});
  const MatrixField links = imported_links(lattice, formula_links({2, 2, 2, 2}));
  const MatrixField out(lattice, matrix_shape(1));
  const auto weighted = [&](double weight) {
    sum_paths(out, links, {scaled(plaquette_loops(), weight)});
    return plain_numbers(out);
  };
  const Array first = weighted(1);
  for (int weight = 2; weight < 200; ++weight)
    CHECK(distance(weighted(weight), static_cast<double>(weight) * first) < 1e-15);
  CHECK(lattice.path_programs().size() < 150);
  CHECK(weighted(1) == first);
}

}  // namespace path_factoring_test
