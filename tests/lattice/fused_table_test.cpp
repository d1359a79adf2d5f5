// The table is played through with sets of neighbours in place of spinors.
#include "lattice/geometry/fused_table.hpp"

#include <bit>

#include "lattice/stencil/stencil.hpp"
#include "tests/support/catch.hpp"

using namespace ql;

namespace {

class Rehearsal {
 public:
  Rehearsal(const StencilTable& first, const StencilTable& second)
      : first_(first),
        count_(static_cast<int>(first.neighbours.size() / first.vectors.size())),
        table_(make_fused_table(first, second)),
        accumulators_(table_.accumulators),
        stored_(table_.first_boundary_site),
        written_(table_.first_boundary_site),
        updater_(table_.first_boundary_site, nobody) {
    for (const std::vector<Range>& ranges : table_.updated_first)
      for (const Range vectors : ranges)
        for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector) update(vector, before_all);
    for (const abi::FaceRecord& record : first.records) expect(updater_[record.vector] == before_all);
    for (int part = 0; part < std::ssize(table_.outward); ++part) {
      sweep(part, table_.outward[part].interior, false);
      sweep(part, table_.outward[part].boundary, true);
    }
    // The first Dslash's result is packed now, and the boundary sites are not held back for the rest of the
    // interior.
    const std::vector<bool> ready = stored_;
    for (const abi::FaceRecord& record : second.records) expect(ready[record.vector]);
    for (int part = 0; part < std::ssize(table_.inward); ++part) {
      sweep(part, table_.inward[part].interior, false);
      for (auto step = table_.inward[part].boundary.begin; step < table_.inward[part].boundary.end; ++step)
        boundary_site(part, step, ready);
    }
    for (const int writes : written_) expect(writes == 1);
  }

  int faults() const { return faults_; }
  int gathered_neighbours() const { return gathered_neighbours_; }
  const FusedTable& table() const { return table_; }

 private:
  struct Accumulator {
    int part = -1, vector = -1;
    std::uint32_t neighbours = 0;
  };

  static constexpr int nobody = -2, before_all = -1;

  void expect(bool fact) { faults_ += fact ? 0 : 1; }
  void update(std::int64_t vector, int part) { expect(std::exchange(updater_[vector], part) == nobody); }
  void read(int vector, int part) { expect(updater_[vector] == before_all || updater_[vector] == part); }

  void sweep(int part, Range steps, bool has_halo) {
    for (std::int64_t step = steps.begin; step < steps.end; ++step) {
      const abi::Return& back = table_.returns[step];
      if (back.updated >= 0) update(back.updated, part);
      stored_[table_.vectors[step]] = back.stores;
      for (int direction = 0; direction < count_; ++direction) {
        const abi::Neighbour& neighbour = table_.neighbours[step * count_ + direction];
        read(neighbour.vector, part);
        expect(has_halo || first_.permutations[neighbour.permutation].owners == 0);
        const abi::Scatter& scatter = table_.scatters[step * count_ + direction];
        if (scatter.accumulator < 0) continue;
        Accumulator& accumulator = accumulators_[scatter.accumulator];
        expect(accumulator.part < 0 || accumulator.part == part);
        expect(scatter.first[0] == (accumulator.neighbours == 0));
        expect(accumulator.neighbours == 0 || accumulator.vector == neighbour.vector);
        accumulator = {part, neighbour.vector, accumulator.neighbours + (1U << (direction ^ 1))};
      }
      if (back.finished >= 0) finish(part, back.finished, back.accumulator, 0);
    }
  }

  void boundary_site(int part, std::int64_t step, const std::vector<bool>& ready) {
    const abi::Partial partial = table_.partials[step];
    for (int direction = 0; direction < count_; ++direction)
      if ((partial.remaining >> direction & 1) != 0)
        expect(ready[table_.neighbours[step * count_ + direction].vector]);
    finish(part, table_.vectors[step], partial.accumulator, partial.remaining);
  }

  void finish(int part, int vector, int index, std::uint32_t gathered) {
    const Accumulator accumulator =
        index < 0 ? Accumulator{part, vector, 0} : std::exchange(accumulators_[index], {part, -1, 0});
    expect(accumulator.part == part && accumulator.vector == vector &&
           accumulator.neighbours + gathered == (1U << count_) - 1);
    read(vector, part);
    gathered_neighbours_ += std::popcount(gathered);
    ++written_[vector];
  }

  const StencilTable& first_;
  int count_;
  FusedTable table_;
  std::vector<Accumulator> accumulators_;
  std::vector<bool> stored_;
  std::vector<int> written_, updater_;
  int faults_ = 0, gathered_neighbours_ = 0;
};

}  // namespace

TEST_CASE(
    "in a fused sweep every contribution arrives once, from an updated vector, and no two threads share an "
    "accumulator",
    "[lattice]") {
  const Coord box = GENERATE(Coord{16, 16, 16, 16}, Coord{6, 6, 6, 6}, Coord{4, 6, 10, 14});
  const int threads = GENERATE(1, 3, 64);
  const bool split = GENERATE(false, true);
  const bool has_long_steps = GENERATE(false, true);
  CAPTURE(extents_text(box), threads, split, has_long_steps);
  std::vector<Coord> offsets = nearest_neighbours();
  if (has_long_steps)
    for (const Coord& step : nearest_neighbours()) offsets.push_back(step + step + step);
  const Geometry geometry{box, box, {}, {false, false, split, split}};
  const LaneGroup group(box, geometry.partitioned, 16);
  const RowOrder order(group.cell(), {.y = 4, .z = 4, .slabs = std::min(threads, 4)});
  const Tiling tiling(geometry, group, order, 16);
  const auto table = [&](Sites sites) {
    return make_stencil_table(geometry, tiling, Team(threads), sites, offsets);
  };
  const StencilTable first = table(Sites::even);
  const Rehearsal rehearsal(first, table(Sites::odd));
  CHECK(rehearsal.faults() == 0);
  if (box[0] == 16 && threads == 1 && !split) {
    CHECK(rehearsal.gathered_neighbours() == 0);
    if (!has_long_steps) CHECK(rehearsal.table().accumulators < tiling.vectors() / 2);
  }
  CHECK(std::lround(rehearsal.table().gathered_share *
                    static_cast<double>(tiling.vectors() * offsets.size())) == rehearsal.gathered_neighbours());
}
