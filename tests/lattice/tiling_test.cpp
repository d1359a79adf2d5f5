#include <algorithm>
#include <set>

#include "lattice/geometry/stencil_table.hpp"
#include "lattice/stencil/stencil.hpp"
#include "tests/support/arrays.hpp"
#include "tests/support/catch.hpp"

using namespace ql;

TEST_CASE("lanes are cut from x and y, away from rank boundaries, or along diagonals", "[lattice]") {
  CHECK(LaneGroup({16, 16, 16, 16}, {}, 16).cell() == Coord{4, 4, 16, 16});
  CHECK(LaneGroup({16, 16, 16, 32}, {}, 8).cell() == Coord{4, 8, 16, 32});
  CHECK(LaneGroup({16, 16, 16, 16}, {true, true, false, false}, 16).spacing()[0] == 16);
  CHECK(LaneGroup({6, 6, 6, 6}, {}, 16).size() == 8);
  CHECK(LaneGroup({4, 6, 10, 14}, {}, 16).size() == 16);
  CHECK(LaneGroup({6, 3, 3, 3}, {false, true, true, true}, 16).size() == 1);
}

TEST_CASE("a tiling holds every site once, with its parity, whatever the blocking", "[lattice]") {
  std::vector<Coord> boxes = test::test_shapes(10);
  boxes.insert(boxes.end(), {{6, 3, 3, 3}, {4, 1, 6, 5}, {2, 1, 1, 1}});
  const Coord box = GENERATE_COPY(from_range(boxes));
  const int lanes = GENERATE(1, 8, 16);
  CAPTURE(extents_text(box), lanes);
  const Geometry geometry{box * Coord{1, 2, 2, 2}, box, along(1, box[1]), {false, true, false, false}};
  const LaneGroup group(box, geometry.partitioned, lanes == 1 ? 1 : 16);
  const RowOrder order(group.cell(), {.y = 2, .z = 3, .slabs = 2});
  const Tiling tiling(geometry, group, order, lanes);

  std::set<Coord> seen;
  int misplaced = 0;
  for (const Sites parity : parities)
    for (std::int64_t vector = 0; vector < tiling.vectors(); ++vector)
      for (int lane = 0; lane < tiling.live_lanes(); ++lane) {
        const Coord site = tiling.lane_site(tiling.first_site(parity, vector), lane);
        const Tiling::Place place = tiling.locate(site);
        seen.insert(site);
        if (!inside(site, box) || geometry.parity(site) != parity || place.vector != vector ||
            place.lane != lane)
          ++misplaced;
      }
  CHECK(misplaced == 0);
  CHECK(std::ssize(seen) == volume(box));
}

TEST_CASE("64 threads on 16^4 get equal shares, and faces carry no padding", "[lattice]") {
  const Coord box{16, 16, 16, 16};
  const Geometry geometry{box, box, {}, {true, true, true, true}};
  const LaneGroup group(box, geometry.partitioned, 16);
  const RowOrder order(group.cell(), {.y = 4, .z = 2, .slabs = 8});
  const Tiling tiling(geometry, group, order, 16);
  const StencilTable table = make_stencil_table(geometry, tiling, Team(64), Sites::even, nearest_neighbours());
  for (const PartSteps& part : table.parts) CHECK(part.boundary.end - part.interior.begin == 32);
  CHECK(std::ssize(std::set(table.vectors.begin(), table.vectors.end())) == tiling.vectors());
  REQUIRE(table.faces.size() == 8);
  for (const Face& face : table.faces) CHECK(face.send_sites == 16 * 16 * 16 / 2);
}
