#include "lattice/geometry/fused_table.hpp"

#include <algorithm>
#include <deque>
#include <span>
#include <utility>

namespace ql {
namespace {

constexpr std::int32_t none = -1;

/// A plan's legs, by the vector that they serve.
class LegsByVector {
 public:
  explicit LegsByVector(const Plan& plan) : plan_(plan), steps_(plan.vectors.size() - 1) {
    for (std::size_t step = 0; step < steps_.size(); ++step) steps_[plan.vectors[step]] = step;
  }

  std::span<const abi::Leg> operator[](std::int64_t vector) const {
    return std::span(plan_.legs).subspan(steps_[vector] * abi::directions, abi::directions);
  }

  /// One bit for each leg that leaves the rank, or this range of vectors.
  std::uint32_t leaving(std::int64_t vector, Range own) const {
    std::uint32_t bits = 0;
    for (int direction = 0; direction < abi::directions; ++direction) {
      const abi::Leg& leg = (*this)[vector][direction];
      if (plan_.edges[leg.edge].owners > 0 || leg.vector < own.begin || leg.vector >= own.end)
        bits |= 1U << direction;
    }
    return bits;
  }

 private:
  const Plan& plan_;
  std::vector<std::size_t> steps_;
};

class FusedPlanBuilder {
 public:
  FusedPlanBuilder(const Plan& first, const Plan& second)
      : first_(first), second_(second), has_halos_(!first.faces.empty()), targets_(first.vectors.size() - 1) {
    // A part has as many steps as vectors, and the same ones in either parity.
    for (const PartSteps& part : first.parts) add_steps({part.interior.begin, part.boundary.end});
    plan_.first_seam = std::ssize(plan_.vectors);
    plan_.partials.resize(plan_.first_seam);
    for (std::size_t part = 0; part < first.parts.size(); ++part)
      plan_.inward[part].boundary =
          add_seams({first.parts[part].interior.begin, first.parts[part].boundary.end});

    plan_.vectors.push_back(0);
    plan_.legs.resize(plan_.legs.size() + abi::directions, abi::Leg{});
    plan_.returns.push_back(
        {.updated = none, .legs = {}, .finished = none, .slot = none, .stores = false, .cold = 0});
    plan_.partials.push_back({none, 0});
  }

  FusedPlan finish() && { return std::move(plan_); }

 private:
  /// A vector of the second hop.
  struct Target {
    std::int32_t slot = none;
    std::uint32_t remaining = (1U << abi::directions) - 1;
    bool finished = false;
  };

  void add_steps(Range own) {
    free_slots_.clear();
    complete_.clear();
    // With halos, each of the two exchanges hides behind half of the interior.
    const std::int64_t half_way = has_halos_ ? (own.begin + own.end) / 2 : own.end;
    const auto add_all = [&](const auto& belongs) {
      const std::int64_t start = std::ssize(plan_.vectors);
      for (std::int64_t vector = own.begin; vector < own.end; ++vector)
        if (belongs(vector, has_halos_ && first_.leaving(vector, own) != 0)) add_step(vector, own);
      return Range{start, std::ssize(plan_.vectors)};
    };
    const Range early =
        add_all([&](std::int64_t vector, bool surface) { return !surface && vector < half_way; });
    const Range outer = add_all([&](std::int64_t, bool surface) { return surface; });
    const Range late =
        add_all([&](std::int64_t vector, bool surface) { return !surface && vector >= half_way; });
    mark_cold(std::span(plan_.legs).subspan(early.begin * abi::directions), abi::directions);
    plan_.outward.push_back({early, outer});
    plan_.inward.push_back({late, {}});
    schedule_updates(own);
  }

  /// Each vector is updated as late as can be, so that it is still in the nearest cache when it is read.
  void schedule_updates(Range own) {
    const auto at = [&](std::int64_t vector) { return vector - own.begin; };
    std::vector<bool> seen(at(own.end));
    std::vector<std::pair<std::int64_t, std::int32_t>> first_reads;
    for (std::int64_t leg = own.begin * abi::directions; leg < own.end * abi::directions; ++leg) {
      const std::int32_t vector = plan_.legs[leg].vector;
      if (vector < own.begin || vector >= own.end || seen[at(vector)]) continue;
      seen[at(vector)] = true;
      if (second_.leaving(vector, own) == 0) first_reads.emplace_back(leg / abi::directions, vector);
    }

    std::vector<bool> scheduled(at(own.end));
    for (std::int64_t step = own.end; !first_reads.empty(); first_reads.pop_back()) {
      const auto [deadline, vector] = first_reads.back();
      step = std::min(step - 1, deadline);
      if (step < own.begin) break;
      plan_.returns[step].updated = vector;
      scheduled[at(vector)] = true;
    }

    std::vector<Range>& rest = plan_.updated_first.emplace_back();
    for (std::int64_t vector = own.begin; vector < own.end; ++vector) {
      if (scheduled[at(vector)]) continue;
      if (rest.empty() || rest.back().end != vector) rest.push_back({vector, vector});
      ++rest.back().end;
    }
  }

  void add_step(std::int64_t vector, Range own) {
    const std::int64_t step = std::ssize(plan_.vectors);
    const std::uint32_t leaving = first_.leaving(vector, own);
    abi::Return back{
        .updated = none, .legs = {}, .finished = none, .slot = none, .stores = leaving != 0, .cold = 0};
    for (int direction = 0; direction < abi::directions; ++direction) {
      abi::Scatter& leg = back.legs[direction] = {none, 0, {}};
      if ((leaving >> direction & 1) != 0) continue;
      leg = scatter(first_[vector][direction].vector, direction ^ 1);
      if (step - std::exchange(last_use_[leg.slot], step) > steps_until_cold) back.cold |= 1U << direction;
    }
    for (int direction = 0; direction < abi::directions; direction += 2)
      if (back.legs[direction].slot == back.legs[direction + 1].slot)
        std::swap(back.legs[direction].first[1], back.legs[direction + 1].first[1]);
    // One to a step, which spreads their memory traffic evenly.
    if (!complete_.empty()) {
      back.finished = complete_.front();
      complete_.pop_front();
      targets_[back.finished].finished = true;
      back.slot = free_slots_.emplace_back(targets_[back.finished].slot);
    }
    plan_.vectors.push_back(static_cast<std::int32_t>(vector));
    std::ranges::copy(first_[vector], std::back_inserter(plan_.legs));
    plan_.returns.push_back(back);
  }

  /// Into a vector of the second hop, as its leg in this direction.
  abi::Scatter scatter(std::int32_t vector, int direction) {
    Target& target = targets_[vector];
    const bool first = target.slot == none;
    if (first) target.slot = take_slot();
    target.remaining &= ~(1U << direction);
    if (target.remaining == 0) complete_.push_back(vector);
    return {target.slot, second_[vector][direction].edge, {first, first}};
  }

  /// The one freed last, which is the warmest.
  std::int32_t take_slot() {
    if (free_slots_.empty()) {
      last_use_.push_back(-steps_until_cold - 1);
      return static_cast<std::int32_t>(plan_.slots++);
    }
    const std::int32_t slot = free_slots_.back();
    free_slots_.pop_back();
    return slot;
  }

  Range add_seams(Range own) {
    const std::int64_t start = std::ssize(plan_.vectors);
    for (std::int64_t vector = own.begin; vector < own.end; ++vector) {
      const Target& target = targets_[vector];
      if (target.finished) continue;
      plan_.vectors.push_back(static_cast<std::int32_t>(vector));
      plan_.partials.push_back({target.slot, target.remaining});
      for (int direction = 0; direction < abi::directions; ++direction)
        plan_.legs.emplace_back(second_[vector][direction]).cold = (target.remaining >> direction & 1) != 0;
    }
    return {start, std::ssize(plan_.vectors)};
  }

  LegsByVector first_, second_;
  bool has_halos_;
  FusedPlan plan_;
  std::vector<Target> targets_;
  std::vector<std::int64_t> last_use_;  ///< By slot.
  /// Of the part at hand.
  std::vector<std::int32_t> free_slots_;
  std::deque<std::int32_t> complete_;
};

}  // namespace

FusedPlan make_fused_plan(const Plan& first, const Plan& second) {
  return FusedPlanBuilder(first, second).finish();
}

}  // namespace ql
