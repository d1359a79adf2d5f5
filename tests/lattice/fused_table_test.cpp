// The plan is played through with sets of legs in place of spinors.
#include "lattice/geometry/fused_table.hpp"

#include <bit>

#include "lattice/stencil/stencil.hpp"
#include "tests/support/catch.hpp"

using namespace ql;

namespace {

constexpr std::uint32_t all_legs = 255;

class Rehearsal {
 public:
  Rehearsal(const Plan& first, const Plan& second)
      : first_(first),
        plan_(make_fused_plan(first, second)),
        slots_(plan_.slots),
        stored_(plan_.first_seam),
        written_(plan_.first_seam),
        updater_(plan_.first_seam, nobody) {
    for (const std::vector<Range>& ranges : plan_.updated_first)
      for (const Range vectors : ranges)
        for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector) update(vector, before_all);
    for (const abi::FaceRecord& record : first.records) expect(updater_[record.vector] == before_all);
    for (int part = 0; part < std::ssize(plan_.outward); ++part) {
      sweep(part, plan_.outward[part].interior, false);
      sweep(part, plan_.outward[part].boundary, true);
    }
    // The first hop's result is packed now, and the seams are not held back for the rest of the interior.
    const std::vector<bool> ready = stored_;
    for (const abi::FaceRecord& record : second.records) expect(ready[record.vector]);
    for (int part = 0; part < std::ssize(plan_.inward); ++part) {
      sweep(part, plan_.inward[part].interior, false);
      for (auto step = plan_.inward[part].boundary.begin; step < plan_.inward[part].boundary.end; ++step)
        seam(part, step, ready);
    }
    for (const int writes : written_) expect(writes == 1);
  }

  int faults() const { return faults_; }
  int gathered_legs() const { return gathered_legs_; }
  const FusedPlan& plan() const { return plan_; }

 private:
  struct Slot {
    int part = -1, vector = -1;
    std::uint32_t legs = 0;
  };

  static constexpr int nobody = -2, before_all = -1;

  void expect(bool fact) { faults_ += fact ? 0 : 1; }
  void update(std::int64_t vector, int part) { expect(std::exchange(updater_[vector], part) == nobody); }
  void read(int vector, int part) { expect(updater_[vector] == before_all || updater_[vector] == part); }

  void sweep(int part, Range steps, bool has_halo) {
    for (std::int64_t step = steps.begin; step < steps.end; ++step) {
      const abi::Return& back = plan_.returns[step];
      if (back.updated >= 0) update(back.updated, part);
      stored_[plan_.vectors[step]] = back.stores;
      for (int direction = 0; direction < abi::directions; ++direction) {
        const abi::Leg& leg = plan_.legs[step * abi::directions + direction];
        read(leg.vector, part);
        expect(has_halo || first_.edges[leg.edge].owners == 0);
        if (back.legs[direction].slot < 0) continue;
        Slot& slot = slots_[back.legs[direction].slot];
        expect(slot.part < 0 || slot.part == part);
        expect(back.legs[direction].first[0] == (slot.legs == 0));
        expect(slot.legs == 0 || slot.vector == leg.vector);
        slot = {part, leg.vector, slot.legs + (1U << (direction ^ 1))};
      }
      if (back.finished >= 0) finish(part, back.finished, back.slot, 0);
    }
  }

  void seam(int part, std::int64_t step, const std::vector<bool>& ready) {
    const abi::Partial partial = plan_.partials[step];
    for (int direction = 0; direction < abi::directions; ++direction)
      if ((partial.remaining >> direction & 1) != 0)
        expect(ready[plan_.legs[step * abi::directions + direction].vector]);
    finish(part, plan_.vectors[step], partial.slot, partial.remaining);
  }

  void finish(int part, int vector, int index, std::uint32_t gathered) {
    const Slot slot = index < 0 ? Slot{part, vector, 0} : std::exchange(slots_[index], {part, -1, 0});
    expect(slot.part == part && slot.vector == vector && slot.legs + gathered == all_legs);
    read(vector, part);
    gathered_legs_ += std::popcount(gathered);
    ++written_[vector];
  }

  const Plan& first_;
  FusedPlan plan_;
  std::vector<Slot> slots_;
  std::vector<bool> stored_;
  std::vector<int> written_, updater_;
  int faults_ = 0, gathered_legs_ = 0;
};

}  // namespace

TEST_CASE("in a fused sweep every leg arrives once, from an updated vector, and no two threads share a slot",
          "[lattice]") {
  const Coord box = GENERATE(Coord{16, 16, 16, 16}, Coord{6, 6, 6, 6}, Coord{4, 6, 10, 14});
  const int threads = GENERATE(1, 3, 64);
  const bool split = GENERATE(false, true);
  CAPTURE(extents_text(box), threads, split);
  const Geometry geometry{box, box, {}, {false, false, split, split}};
  const LaneGroup group(box, geometry.partitioned, 16);
  const RowOrder order(group.cell(), {.y = 4, .z = 4, .slabs = std::min(threads, 4)});
  const Tiling tiling(geometry, group, order, 16);
  const auto plan = [&](Sites sites) {
    return make_plan(geometry, tiling, Team(threads), sites, nearest_neighbours());
  };
  const Plan first = plan(Sites::even);
  const Rehearsal rehearsal(first, plan(Sites::odd));
  CHECK(rehearsal.faults() == 0);
  if (box[0] == 16 && threads == 1 && !split) {
    CHECK(rehearsal.gathered_legs() == 0);
    CHECK(rehearsal.plan().slots < tiling.vectors() / 2);
  }
}
