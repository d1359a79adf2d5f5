#include "lattice/geometry/ordered_table.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>

namespace ql {
namespace {

/// Puts the vectors of both parities in order.
class SiteOrdering {
 public:
  SiteOrdering(const StencilTable& table, const Tiling& tiling, const Team& team)
      : table_(table), tiling_(tiling), parts_(team.parts()), places_(tiling.vectors(Sites::all)) {
    for (int part = 0; part < parts_; ++part)
      for (std::int64_t step = table.parts[part].interior.begin; step < table.parts[part].boundary.end; ++step)
        place(step, part);
    order_.resize(places_.size());
    std::iota(order_.begin(), order_.end(), 0);
    sort();
    share_faces();
    put_off_thread_faces();
    sort();
  }

  /// Whether every link to another rank joins the two phases. A vector has the same phase on every rank.
  bool separates_ranks() const {
    for (const Place& own : places_)
      for (int direction = 0; direction < abi::directions; ++direction)
        if (is_remote(own, direction) && beside(own, direction).phase == own.phase) return false;
    return true;
  }

  double reversed_share() const {
    double reversed = 0;
    for (const Place& own : places_)
      for (int axis = 0; axis < axes; ++axis) reversed += beside(own, 2 * axis).key() < own.key() ? 1 : 0;
    return reversed / static_cast<double>(axes * places_.size());
  }

  OrderedTable::Sweep sweep(SweepDirection way) const {
    std::vector<std::int32_t> order = order_;
    if (way == SweepDirection::backward) std::ranges::reverse(order);
    std::vector<std::int64_t> step_of_vector(order.size());
    for (std::int64_t step = 0; step < std::ssize(order); ++step) step_of_vector[order[step]] = step;

    OrderedTable::Sweep sweep;
    for (std::int64_t step = 0; step < std::ssize(order); ++step) {
      const Place& own = places_[order[step]];
      abi::Partial partial{.accumulator = -1, .remaining = 0};
      for (int direction = 0; direction < abi::directions; ++direction) {
        abi::Neighbour neighbour = neighbour_of(own, direction);
        const std::int64_t age = step - step_of_vector[neighbour.vector];
        if (age > 0) partial.remaining |= 1U << direction;
        neighbour.cold = age > steps_until_cold;
        sweep.neighbours.push_back(neighbour);
      }
      sweep.partials.push_back(partial);

      auto& stages = own.phase == places_[order[0]].phase ? sweep.before_halo : sweep.after_halo;
      if (stages.empty() || own.stage != places_[order[step - 1]].stage)
        stages.emplace_back(parts_, Range{0, 0});
      Range& steps = stages.back()[own.part];
      steps = {steps.begin < steps.end ? steps.begin : step, step + 1};
    }
    sweep.vectors = std::move(order);
    sweep.vectors.push_back(sweep.vectors.back());
    sweep.neighbours.resize(sweep.neighbours.size() + abi::directions, abi::Neighbour{});
    sweep.partials.push_back({.accumulator = -1, .remaining = 0});
    return sweep;
  }

 private:
  struct Place {
    /// Phase 1 has the vectors that lie on an odd number of the rank's forward faces.
    int phase, stage, part;
    /// The vector's place in the order of memory, with the two parities interleaved.
    std::int64_t position;
    /// The step of the stencil's own table that writes the vector.
    std::int64_t step;

    std::tuple<int, int, std::int64_t> key() const { return {phase, stage, position}; }
  };

  const abi::Neighbour& neighbour_of(const Place& own, int direction) const {
    return table_.neighbours[own.step * abi::directions + direction];
  }
  const Place& beside(const Place& own, int direction) const {
    return places_[neighbour_of(own, direction).vector];
  }
  bool is_remote(const Place& own, int direction) const {
    return table_.permutations[neighbour_of(own, direction).permutation].owners > 0;
  }
  bool is_odd(std::int32_t vector) const { return vector >= tiling_.vectors(); }

  void place(std::int64_t step, int part) {
    const std::int32_t vector = table_.vectors[step];
    const std::int64_t in_parity = vector % tiling_.vectors();
    const Coord first = tiling_.first_site(is_odd(vector) ? Sites::odd : Sites::even, in_parity);
    Place& own = places_[vector] = {0, 0, part, 2 * in_parity + first[0] % 2, step};
    for (int axis = 0; axis < axes; ++axis) own.phase ^= is_remote(own, 2 * axis) ? 1 : 0;
  }

  void sort() {
    std::ranges::sort(order_, {}, [&](std::int32_t vector) { return places_[vector].key(); });
  }

  /// A face may lie within the shares of a few threads, so all threads take equal parts of the faces.
  void share_faces() {
    const auto faces = std::span(order_).last(std::ranges::count(places_, 1, &Place::phase));
    for (int part = 0; part < parts_; ++part)
      for (auto [i, end] = share(std::ssize(faces), part, parts_); i < end; ++i) places_[faces[i]].part = part;
  }

  /// A vector moves to the next stage as long as another thread has its forward neighbour in the same stage.
  /// That never ends if the threads' shares are one site thick, so the last two stages go by parity.
  void put_off_thread_faces() {
    constexpr int last_round = 2;
    for (int round = 0; round <= last_round; ++round) {
      std::vector<std::int32_t> later;
      for (const std::int32_t vector : order_)
        for (int axis = 0; axis < axes; ++axis) {
          const Place& own = places_[vector];
          const Place& next = beside(own, 2 * axis);
          if (own.stage == round && next.stage == round && next.phase == own.phase && next.part != own.part)
            later.push_back(vector);
        }
      for (const std::int32_t vector : later)
        places_[vector].stage = round + 1 + (round == last_round && is_odd(vector) ? 1 : 0);
    }
  }

  const StencilTable& table_;
  const Tiling& tiling_;
  int parts_;
  /// The index is that of a vector in a field on all sites.
  std::vector<Place> places_;
  std::vector<std::int32_t> order_;
};

}  // namespace

std::optional<OrderedTable> make_ordered_table(const StencilTable& table, const Geometry& geometry,
                                               const Tiling& tiling, const Team& team) {
  if (std::ranges::any_of(geometry.local, [](int extent) { return extent % 2 != 0; })) return {};
  const SiteOrdering ordering(table, tiling, team);
  if (!ordering.separates_ranks()) return {};
  return OrderedTable{{ordering.sweep(SweepDirection::forward), ordering.sweep(SweepDirection::backward)},
                      ordering.reversed_share()};
}

}  // namespace ql
