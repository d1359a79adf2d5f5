#include "solvers/multigrid/coarse_stencil.hpp"

#include <algorithm>
#include <set>

namespace ql {

abi::CoarseProduct coarse_product(FieldSpan out, FieldView matrices, const void* in, int rows) {
  return {.out = out.data(),
          .matrices = matrices.data(),
          .in = in,
          .halo = nullptr,
          .sites = nullptr,
          .neighbours = nullptr,
          .directions = matrices.shape().sources / rows,
          .rows = rows,
          .height = out.shape().ls * out.shape().components,
          .sources = out.shape().sources,
          .adds = false};
}

CoarseStencil::CoarseStencil(const Aggregates& aggregates, const std::vector<Coord>& offsets, int rows,
                             Sites target)
    : aggregates_(aggregates), offsets_(offsets), rows_(rows), target_(target) {
  aggregates.lattice().comm().together([&] { make_table(); });
}

Geometry CoarseStencil::rank_at(const Geometry& rank, const Coord& displacement) const {
  Geometry other = rank;
  other.origin = wrapped(rank.origin + displacement * rank.local, rank.global);
  return other;
}

Coord CoarseStencil::displacement_of(const Coord& aggregate) const {
  const Geometry& own = aggregates_.geometry();
  Coord image = image_of(aggregate, own.local);
  for (int axis = 0; axis < axes; ++axis)
    if (!own.partitioned[axis]) image[axis] = 0;
  return image;
}

bool CoarseStencil::is_target(const Geometry& rank, const Coord& aggregate) const {
  return target_ == Sites::all || rank.parity(aggregate) == target_;
}

int CoarseStencil::place_of(const Geometry& rank, const Coord& aggregate) const {
  const int slot =
      aggregates_.slot_of(wrapped(aggregate, rank.local), rank_at(rank, displacement_of(aggregate)));
  return target_ == Sites::all ? slot : slot % (aggregates_.slots() / 2);
}

std::vector<int> CoarseStencil::needs(const Geometry& rank, const Coord& displacement) const {
  std::set<int> places;
  for (std::int64_t i = 0; i < volume(rank.local); ++i)
    if (const Coord aggregate = lexical_coord(i, rank.local); is_target(rank, aggregate))
      for (const Coord& offset : offsets_)
        if (displacement_of(aggregate + offset) == displacement)
          places.insert(place_of(rank, aggregate + offset));
  return {places.begin(), places.end()};
}

void CoarseStencil::make_table() {
  const Geometry& own = aggregates_.geometry();
  // Every rank lists the same routes, though with odd extents some are empty.
  std::set<Coord> displacements;
  for (std::int64_t i = 0; i < volume(own.local); ++i)
    for (const Coord& offset : offsets_)
      displacements.insert(displacement_of(lexical_coord(i, own.local) + offset));
  displacements.erase(Coord{});
  std::map<std::pair<Coord, int>, int> in_halo;
  for (const Coord& displacement : displacements) {
    const std::vector<int> received = needs(own, displacement);
    for (const int place : received)
      in_halo.try_emplace({displacement, place}, static_cast<int>(in_halo.size()));
    traffic_.push_back(
        {displacement, needs(rank_at(own, -displacement), displacement), static_cast<int>(received.size())});
  }

  std::vector<Coord> targets;
  for (std::int64_t i = 0; i < volume(own.local); ++i)
    if (is_target(own, lexical_coord(i, own.local))) targets.push_back(lexical_coord(i, own.local));
  // The matrices are then read in the order of memory.
  std::ranges::sort(targets, {}, [&](const Coord& aggregate) { return place_of(own, aggregate); });
  const auto is_interior = [&](const Coord& aggregate) {
    return std::ranges::all_of(
        offsets_, [&](const Coord& offset) { return displacement_of(aggregate + offset) == Coord{}; });
  };
  const Team& team = aggregates_.lattice().team();
  for (int part = 0; part < team.parts(); ++part) {
    const Range mine = team.share(std::ssize(targets), part);
    const auto first = targets.begin() + mine.begin;
    const std::vector<Coord> share(first, targets.begin() + mine.end);
    const std::int64_t interior = std::ranges::count_if(share, is_interior);
    std::ranges::partition_copy(share, first, first + interior, is_interior);
    const std::int64_t split = mine.begin + interior;
    parts_.push_back({{mine.begin, split}, {split, mine.end}});
  }
  for (const Coord& aggregate : targets) {
    sites_.push_back(place_of(own, aggregate));
    for (const Coord& offset : offsets_) {
      const Coord displacement = displacement_of(aggregate + offset);
      const int place = place_of(own, aggregate + offset);
      neighbours_.push_back(displacement == Coord{} ? place : ~in_halo.at({displacement, place}));
    }
  }
}

void CoarseStencil::apply(FieldSpan out, FieldView matrices, FieldView in) {
  ensure(out.shape().sites == target_ && in.shape().on(target_) == out.shape() && out.data() != in.data(),
         "a coarse stencil has the fields that it was planned for");
  Lattice& lattice = out.lattice();
  abi::CoarseProduct args = coarse_product(out, matrices[target_], in.data(), rows_);
  args.sites = sites_.data();
  args.neighbours = neighbours_.data();
  args.directions = static_cast<int>(offsets_.size());
  const auto compute = [&](int, Range steps) { lattice.backend().matrices->coarse(args, steps); };
  // No step writes a spare slot.
  if (std::ssize(sites_) < out.vectors()) zero(out);
  if (traffic_.empty())
    return lattice.team().for_each_part([&](int part) { compute(part, parts_[part].interior); });

  const std::size_t size = in.vector_bytes();
  const abi::Memory& memory = *lattice.backend().memory;
  std::unique_ptr<HaloExchange>& halos = exchanges_[size];
  if (!halos) {
    HaloSpec spec{.routes = {}, .memory = &memory, .transport = lattice.settings().transport};
    for (const Traffic& route : traffic_)
      spec.routes.push_back({lattice.grid().neighbour(-route.displacement),
                             lattice.grid().neighbour(route.displacement), route.sent.size() * size,
                             route.received * size});
    halos = lattice.comm().connect(spec);
  }
  args.halo = halos->halo();
  const auto pack = [&](int part) {
    for (std::size_t route = 0; route < traffic_.size(); ++route) {
      const std::vector<int>& sent = traffic_[route].sent;
      const Range mine = lattice.team().share(std::ssize(sent), part);
      for (std::int64_t i = mine.begin; i < mine.end; ++i)
        memory.copy(static_cast<std::byte*>(halos->message(route)) + i * size, in.data() + sent[i] * size,
                    size);
    }
  };
  run_overlapped(lattice.team(), *halos, {parts_, pack, compute}, lattice.sweep_times());
}

}  // namespace ql
