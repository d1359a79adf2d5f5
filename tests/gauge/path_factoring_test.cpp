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

}  // namespace

TEST_CASE("a factored sum of any paths equals the sum of their products", "[gauge][gpu]") {
  constexpr Coord dims{4, 2, 2, 4};
  const std::string backend = GENERATE(from_range(backend_names()));
  Lattice lattice(dims, lattice_with("partition=0,0,0,1 backend=" + backend));
  // These matrices are not unitary, so no pair of them cancels.
  const Array u = formula(5, volume(dims) * axes * abi::matrix_size);
  const MatrixField links = imported_links(lattice, u);
  const MatrixField out(lattice, matrix_shape(2));
  std::mt19937 random(1);
  for (int trial = 0; trial < 12; ++trial) {
    const std::vector<PathSum> sums{random_paths(random), random_paths(random)};
    std::vector<Array> expected;
    for (std::int64_t site = 0; site < volume(dims); ++site)
      for (const PathSum& sum : sums) {
        Dense total(3);
        for (const Path& path : sum)
          total =
              total + path.weight * link_product(u, dims, wrapped(lexical_coord(site, dims) + path.start, dims),
                                                 path.steps);
        expected.push_back(total.entries);
      }
    sum_paths(out, links, sums);
    CAPTURE(backend, trial);
    CHECK(distance(plain_numbers(out), joined(expected)) < 1e-14);
  }
}

TEST_CASE("the force on a link takes 13 products with plaquettes, and 63 with rectangles too", "[gauge]") {
  const Lattice lattice({4, 4, 4, 4});
  const auto products_in_force = [&](const PathSum& loops) {
    return std::ranges::count_if(
        FactoredPaths(loops_by_link(loops), lattice.geometry()).operations,
        [](const abi::PathOperation& operation) { return operation.right.place != abi::Operand::none; });
  };
  PathSum loops = plaquette_loops();
  CHECK(products_in_force(loops) == 4 * 13);
  std::ranges::copy(rectangle_loops(), std::back_inserter(loops));
  CHECK(products_in_force(loops) == 4 * 63);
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
