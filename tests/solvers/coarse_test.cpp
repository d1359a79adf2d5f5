#include "solvers/eigen/vector_set.hpp"
#include "solvers/multigrid/prolongator.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/coarse_checks.hpp"

using namespace ql;
using namespace ql::test;

TEST_CASE("coarse levels are orthonormal, Galerkin and symmetric, and are solved, on every back end",
          "[solvers][gpu]") {
  LatticeSettings settings;
  settings.backend = &choose_backend(GENERATE(from_range(backend_names())));
  settings.placement.threads = 3;
  CAPTURE(settings.backend->name);
  // With spare lanes, and coarse extents from 1 to 3.
  Lattice lattice({4, 2, 2, 6}, settings);
  check_coarse_clover(lattice, {2, 2, 1, 3}, 3);
  check_coarse_mobius(lattice, {2, 2, 2, 2}, 2);
}

TEST_CASE("so they are for any blocks, however those cut the lanes, and with halos", "[solvers]") {
  struct Case {
    Coord dims, block;
    int vectors;
  };
  LatticeSettings settings;
  if (GENERATE(false, true)) settings.partition = {true, true, false, true};
  for (const Case& one : std::vector<Case>{{{4, 4, 4, 4}, {4, 4, 4, 4}, 24},
                                           {{8, 4, 6, 4}, {2, 4, 3, 1}, 9},
                                           {{6, 2, 6, 6}, {2, 2, 2, 2}, 4},
                                           {{6, 6, 2, 10}, {2, 3, 2, 2}, 5}}) {
    CAPTURE(extents_text(one.dims), settings.partition[0]);
    Lattice lattice(one.dims, settings);
    check_coarse_clover(lattice, one.block, one.vectors);
  }
  // The second has all 81 points.
  for (const Case& one : std::vector<Case>{{{4, 2, 2, 16}, {2, 2, 2, 4}, 17},
                                           {{6, 6, 6, 6}, {2, 2, 2, 2}, 2},
                                           {{2, 20, 2, 6}, {2, 4, 1, 3}, 3}}) {
    CAPTURE(extents_text(one.dims), settings.partition[0]);
    Lattice lattice(one.dims, settings);
    check_coarse_mobius(lattice, one.block, one.vectors);
  }
}

TEST_CASE("a prolongator is orthonormal even if its vectors repeat", "[solvers]") {
  Lattice lattice({4, 4, 4, 4});
  const FieldShape shape{.precision = Precision::f32, .sources = 6};
  Field vectors(lattice, shape);
  fill_gaussian(vectors, 1);
  copy_sources(vectors, 3, vectors, 0, 3);
  const Aggregates aggregates(lattice, {2, 2, 4, 2});
  Prolongator prolongator(aggregates, std::move(vectors), Prolongator::Chirality::split);
  const Field fine(lattice, shape);
  const Field coarse(lattice, prolongator.coarse_shape(shape.sources));
  fill_gaussian(fine, 2);
  prolongator.restrict_to_coarse(coarse, fine);
  prolongator.prolong(fine, coarse, Result::overwritten);
  CHECK(std::abs(norm2(fine) / norm2(coarse) - 1.0).max() < 1e-5);
  REQUIRE_ERROR(Status::singular, "vanish",
                Prolongator(aggregates, Field(lattice, shape), Prolongator::Chirality::joint));
}

TEST_CASE("the default block is the possible one nearest to 4^4", "[solvers]") {
  const Geometry whole{{16, 6, 10, 14}, {16, 6, 10, 14}, {}, {}};
  CHECK(choose_block(whole, {1, false}, {}) == Coord{4, 3, 5, 7});
  const Geometry block{{8, 24, 18, 2}, {2, 6, 9, 1}, {}, {}};
  CHECK(choose_block(block, {1, false}, {}) == Coord{2, 3, 3, 1});
  CHECK(choose_block(block, {2, true}, {{2, 6, 3, 1}}) == Coord{2, 6, 3, 1});
  REQUIRE_ERROR(Status::invalid_argument, "fewer ranks along x", choose_block(block, {4, true}, {}));
  CHECK(choose_block({{4, 24, 18, 2}, block.local, {}, {}}, {4, true}, {}) == Coord{2, 6, 9, 1});
}
