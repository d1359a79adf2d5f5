#include "lattice/geometry/fused_table.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <span>
#include <utility>

namespace ql {
namespace {

constexpr std::int32_t none = -1;
/// A step that updates no vector and finishes none.
constexpr abi::Return empty_return{
    .updated = none, .finished = none, .accumulator = none, .cold = 0, .stores = false};

/// A table's neighbours, looked up by the vector that they belong to.
class NeighboursByVector {
 public:
  explicit NeighboursByVector(const StencilTable& table)
      : table_(table),
        steps_(table.vectors.size() - 1),
        count_(static_cast<int>(table.neighbours.size() / table.vectors.size())) {
    for (std::size_t step = 0; step < steps_.size(); ++step) steps_[table.vectors[step]] = step;
  }

  int count() const { return count_; }
  std::span<const abi::Neighbour> operator[](std::int64_t vector) const {
    return std::span(table_.neighbours).subspan(steps_[vector] * count_, count_);
  }

  /// One bit for each direction that leaves the rank, or this range of vectors.
  std::uint32_t leaving(std::int64_t vector, Range own) const {
    std::uint32_t bits = 0;
    for (int direction = 0; direction < count_; ++direction) {
      const abi::Neighbour& neighbour = (*this)[vector][direction];
      if (table_.permutations[neighbour.permutation].owners > 0 || neighbour.vector < own.begin ||
          neighbour.vector >= own.end)
        bits |= 1U << direction;
    }
    return bits;
  }

 private:
  const StencilTable& table_;
  std::vector<std::size_t> steps_;
  int count_;
};

class FusedTableBuilder {
 public:
  FusedTableBuilder(const StencilTable& first, const StencilTable& second)
      : first_(first),
        second_(second),
        count_(first_.count()),
        has_halos_(!first.faces.empty()),
        targets_(first.vectors.size() - 1, {.remaining = (1U << count_) - 1}) {
    // A part has as many steps as vectors, and the same ones in either parity.
    for (const PartSteps& part : first.parts) add_steps({part.interior.begin, part.boundary.end});
    table_.first_boundary_site = std::ssize(table_.vectors);
    table_.partials.resize(table_.first_boundary_site);
    for (std::size_t part = 0; part < first.parts.size(); ++part)
      table_.inward[part].boundary =
          add_boundary_sites({first.parts[part].interior.begin, first.parts[part].boundary.end});

    table_.vectors.push_back(0);
    table_.neighbours.resize(table_.neighbours.size() + count_, abi::Neighbour{});
    table_.returns.push_back(empty_return);
    table_.scatters.resize(table_.scatters.size() + count_, abi::Scatter{none, 0, {}});
    table_.partials.push_back({none, 0});
  }

  FusedTable finish() && { return std::move(table_); }

 private:
  /// A vector of the second Dslash.
  struct Target {
    std::int32_t accumulator = none;
    std::uint32_t remaining = 0;
    bool finished = false;
  };

  void add_steps(Range own) {
    free_accumulators_.clear();
    complete_.clear();
    // If there are halos, each of the two exchanges is overlapped with half of the interior steps.
    const std::int64_t half_way = has_halos_ ? (own.begin + own.end) / 2 : own.end;
    const auto add_all = [&](const auto& belongs) {
      const std::int64_t start = std::ssize(table_.vectors);
      for (std::int64_t vector = own.begin; vector < own.end; ++vector)
        if (belongs(vector, has_halos_ && first_.leaving(vector, own) != 0)) add_step(vector, own);
      return Range{start, std::ssize(table_.vectors)};
    };
    const Range early =
        add_all([&](std::int64_t vector, bool surface) { return !surface && vector < half_way; });
    const Range outer = add_all([&](std::int64_t, bool surface) { return surface; });
    const Range late =
        add_all([&](std::int64_t vector, bool surface) { return !surface && vector >= half_way; });
    mark_cold(std::span(table_.neighbours).subspan(early.begin * count_), count_);
    table_.outward.push_back({early, outer});
    table_.inward.push_back({late, {}});
    schedule_updates(own);
  }

  /// Each vector is updated as late as can be, so that it is still in the nearest cache when it is read.
  void schedule_updates(Range own) {
    const auto at = [&](std::int64_t vector) { return vector - own.begin; };
    std::vector<bool> seen(at(own.end));
    std::vector<std::pair<std::int64_t, std::int32_t>> first_reads;
    for (std::int64_t neighbour = own.begin * count_; neighbour < own.end * count_; ++neighbour) {
      const std::int32_t vector = table_.neighbours[neighbour].vector;
      if (vector < own.begin || vector >= own.end || seen[at(vector)]) continue;
      seen[at(vector)] = true;
      if (second_.leaving(vector, own) == 0) first_reads.emplace_back(neighbour / count_, vector);
    }

    std::vector<bool> scheduled(at(own.end));
    for (std::int64_t step = own.end; !first_reads.empty(); first_reads.pop_back()) {
      const auto [deadline, vector] = first_reads.back();
      step = std::min(step - 1, deadline);
      if (step < own.begin) break;
      table_.returns[step].updated = vector;
      scheduled[at(vector)] = true;
    }

    std::vector<Range>& rest = table_.updated_first.emplace_back();
    for (std::int64_t vector = own.begin; vector < own.end; ++vector) {
      if (scheduled[at(vector)]) continue;
      if (rest.empty() || rest.back().end != vector) rest.push_back({vector, vector});
      ++rest.back().end;
    }
  }

  void add_step(std::int64_t vector, Range own) {
    const std::int64_t step = std::ssize(table_.vectors);
    const std::uint32_t leaving = first_.leaving(vector, own);
    abi::Return back = empty_return;
    table_.scatters.resize(table_.scatters.size() + count_, abi::Scatter{none, 0, {}});
    const auto scatters = std::span(table_.scatters).last(count_);
    back.stores = leaving != 0;
    for (int direction = 0; direction < count_; ++direction) {
      if ((leaving >> direction & 1) != 0) continue;
      const abi::Scatter& neighbour = scatters[direction] =
          scatter(first_[vector][direction].vector, direction ^ 1);
      if (step - std::exchange(last_use_[neighbour.accumulator], step) > steps_until_cold)
        back.cold |= 1U << direction;
    }
    for (int direction = 0; direction < count_; direction += 2)
      if (scatters[direction].accumulator == scatters[direction + 1].accumulator)
        std::swap(scatters[direction].first[1], scatters[direction + 1].first[1]);
    // Finishing one vector at each step spreads the memory traffic evenly.
    if (!complete_.empty()) {
      back.finished = complete_.front();
      complete_.pop_front();
      targets_[back.finished].finished = true;
      back.accumulator = free_accumulators_.emplace_back(targets_[back.finished].accumulator);
    }
    table_.vectors.push_back(static_cast<std::int32_t>(vector));
    std::ranges::copy(first_[vector], std::back_inserter(table_.neighbours));
    table_.returns.push_back(back);
  }

  /// Sends a contribution to a vector of the second Dslash, which receives it from this direction.
  abi::Scatter scatter(std::int32_t vector, int direction) {
    Target& target = targets_[vector];
    const bool first = target.accumulator == none;
    if (first) target.accumulator = take_accumulator();
    target.remaining &= ~(1U << direction);
    if (target.remaining == 0) complete_.push_back(vector);
    return {target.accumulator, second_[vector][direction].permutation, {first, first}};
  }

  /// Takes the accumulator that was freed last, which is the likeliest to be in the cache.
  std::int32_t take_accumulator() {
    if (free_accumulators_.empty()) {
      last_use_.push_back(-steps_until_cold - 1);
      return static_cast<std::int32_t>(table_.accumulators++);
    }
    const std::int32_t accumulator = free_accumulators_.back();
    free_accumulators_.pop_back();
    return accumulator;
  }

  Range add_boundary_sites(Range own) {
    const std::int64_t start = std::ssize(table_.vectors);
    for (std::int64_t vector = own.begin; vector < own.end; ++vector) {
      const Target& target = targets_[vector];
      if (target.finished) continue;
      table_.vectors.push_back(static_cast<std::int32_t>(vector));
      table_.partials.push_back({target.accumulator, target.remaining});
      table_.gathered_share += std::popcount(target.remaining) / static_cast<double>(targets_.size() * count_);
      for (int direction = 0; direction < count_; ++direction)
        table_.neighbours.emplace_back(second_[vector][direction]).cold =
            (target.remaining >> direction & 1) != 0;
    }
    return {start, std::ssize(table_.vectors)};
  }

  NeighboursByVector first_, second_;
  int count_;
  bool has_halos_;
  FusedTable table_;
  std::vector<Target> targets_;
  std::vector<std::int64_t> last_use_;  ///< The last step that used each accumulator.
  /// These two belong to the part that is being built.
  std::vector<std::int32_t> free_accumulators_;
  std::deque<std::int32_t> complete_;
};

}  // namespace

FusedTable make_fused_table(const StencilTable& first, const StencilTable& second) {
  return FusedTableBuilder(first, second).finish();
}

}  // namespace ql
