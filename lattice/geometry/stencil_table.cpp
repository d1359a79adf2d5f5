#include "lattice/geometry/stencil_table.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "base/error.hpp"

namespace ql {
namespace {

/// Some lanes of a vector on another rank, in terms that its owner can follow whatever its own vector order.
struct Request {
  std::int64_t first_site;  ///< The lexical index of lane 0.
  abi::LaneMask lanes;
  auto operator<=>(const Request&) const = default;
};

/// The key is the owner's displacement in the rank grid. The sender and the receiver both sort the requests, so
/// both know the order of a message.
using Requests = std::map<Coord, std::set<Request>>;

/// Everything that tells one lane permutation from another.
struct Crossing {
  int first_lane = 0;  ///< Where lane 0 finds its neighbour.
  Windings windings;
  std::vector<Coord> owners;  ///< Displacements in the rank grid.
  auto operator<=>(const Crossing&) const = default;
};

/// The lanes of a permutation that one other rank supplies.
struct Supply {
  Coord owner;
  abi::LaneMask source_lanes;
};

abi::LaneMask only(int lane) { return abi::LaneMask{1} << lane; }
bool has_lane(abi::LaneMask mask, int lane) { return (mask & only(lane)) != 0; }

class TableBuilder {
 public:
  TableBuilder(const Geometry& geometry, const Tiling& tiling, const Team& team, Sites target,
               const std::vector<Coord>& offsets, const OwnTiles& tiles = {})
      : geometry_(geometry),
        tiling_(tiling),
        offsets_(offsets),
        target_(target),
        source_(source_sites(target, offsets)),
        crossing_{0, Windings(tiling.lanes()), std::vector<Coord>(tiling.lanes())} {
    permutation_of(crossing_);
    table_.vectors.reserve(tiling.vectors(target) + 1);
    table_.neighbours.reserve((tiling.vectors(target) + 1) * offsets.size());
    for (int part = 0; part < team.parts(); ++part)
      add_part(in_order(team.share(tiling.vectors(), part), tiles));
    // The last read of a vector comes two time slices of its tile after the first read.
    mark_cold(
        table_.neighbours, offsets.size(),
        tiles ? (*tiles)[0] * (*tiles)[1] * (*tiles)[2] * (target == Sites::all ? 2 : 1) : steps_until_cold);
    table_.vectors.push_back(table_.vectors.empty() ? 0 : table_.vectors.back());
    table_.neighbours.resize(table_.neighbours.size() + offsets.size(), abi::Neighbour{});
  }

  const Requests& requests() const { return requests_; }

  /// `mirrored` are the requests of a rank whose origin has the other parity.
  StencilTable finish(const Requests& mirrored) && {
    std::set<Coord> displacements;
    for (const Requests* all : {&std::as_const(requests_), &mirrored})
      for (const auto& entry : *all) displacements.insert(entry.first);

    std::map<std::pair<Coord, Request>, std::int32_t> halo_site;
    std::int64_t halo_sites = 0;
    for (const Coord& displacement : displacements) {
      const std::int64_t start = halo_sites;
      for (const Request& request : requests_[displacement]) {
        halo_site[{displacement, request}] = static_cast<std::int32_t>(halo_sites);
        halo_sites += std::popcount(request.lanes);
      }
      const Requests& theirs = parity_of(displacement * geometry_.local) == 0 ? requests_ : mirrored;
      const auto wanted = theirs.find(displacement);
      add_face(displacement, wanted == theirs.end() ? std::set<Request>{} : wanted->second, halo_sites - start);
    }
    ensure(halo_sites <= std::numeric_limits<std::int32_t>::max(), "a halo has fewer than 2^31 sites");
    for (const auto& use : uses_) table_.halo_sites.push_back(halo_site.at(use));
    return std::move(table_);
  }

 private:
  std::int32_t counted_in(Sites field, Sites parity, std::int64_t vector) const {
    return static_cast<std::int32_t>(field == Sites::all && parity == Sites::odd ? tiling_.vectors() + vector
                                                                                 : vector);
  }

  std::vector<std::int64_t> in_order(Range vectors, const OwnTiles& tiles) const {
    std::vector<std::int64_t> order(vectors.end - vectors.begin);
    std::iota(order.begin(), order.end(), vectors.begin);
    if (tiles)
      std::ranges::sort(order, {}, [&](std::int64_t vector) {
        const Coord x = tiling_.first_site(Sites::even, vector);
        return std::array{x[2] / (*tiles)[2], x[1] / (*tiles)[1], x[0] / (*tiles)[0], x[3], x[2], x[1], x[0]};
      });
    return order;
  }

  void add_part(const std::vector<std::int64_t>& vectors) {
    const std::int64_t start = std::ssize(table_.vectors);
    std::vector<std::int32_t> boundary_vectors;
    std::vector<abi::Neighbour> boundary_neighbours;
    std::vector<abi::Neighbour> neighbours(offsets_.size());
    for (const std::int64_t vector : vectors)
      for (const Sites parity : parities) {
        if ((target_ != Sites::all && target_ != parity) || tiling_.is_spare(parity, vector)) continue;
        const Coord first = tiling_.first_site(parity, vector);
        const std::size_t earlier_uses = uses_.size();
        std::ranges::transform(offsets_, neighbours.begin(),
                               [&](const Coord& step) { return neighbour_of(parity, first, step); });
        const bool interior = uses_.size() == earlier_uses;
        (interior ? table_.vectors : boundary_vectors).push_back(counted_in(target_, parity, vector));
        std::ranges::copy(neighbours, std::back_inserter(interior ? table_.neighbours : boundary_neighbours));
      }
    const std::int64_t middle = std::ssize(table_.vectors);
    std::ranges::copy(boundary_vectors, std::back_inserter(table_.vectors));
    std::ranges::copy(boundary_neighbours, std::back_inserter(table_.neighbours));
    table_.parts.push_back({{start, middle}, {middle, std::ssize(table_.vectors)}});
  }

  abi::Neighbour neighbour_of(Sites parity, const Coord& first, const Coord& step) {
    const Coord reached_site = wrapped(first + step, geometry_.local);
    const Tiling::Place place = tiling_.locate(reached_site);
    abi::Neighbour neighbour{};
    // On a coarse grid, going round an axis of odd extent within the rank changes the parity once more.
    Coord moved = step;
    for (int axis = 0; axis < axes; ++axis)
      if (!geometry_.partitioned[axis]) moved[axis] = reached_site[axis] - first[axis];
    neighbour.vector = counted_in(source_, parity_of(moved) == 0 ? parity : opposite(parity), place.vector);
    if (tiling_.stays_in_lane(first, step)) return neighbour;

    crossing_.first_lane = place.lane;
    for (int lane = 0; lane < tiling_.live_lanes(); ++lane) {
      const Coord reached = tiling_.lane_site(first, lane) + step;
      crossing_.windings[lane] = image_of(geometry_.origin + reached, geometry_.global);
      const Coord image = image_of(reached, geometry_.local);
      for (int axis = 0; axis < axes; ++axis)
        crossing_.owners[lane][axis] = geometry_.partitioned[axis] ? image[axis] : 0;
    }
    neighbour.permutation = permutation_of(crossing_);
    neighbour.halo = static_cast<std::int32_t>(uses_.size());
    for (const Supply& supply : supplies_[neighbour.permutation]) {
      const Coord source = tiling_.first_site(geometry_.parity(reached_site), place.vector);
      const Request request{lexical_index(source, geometry_.local), supply.source_lanes};
      requests_[supply.owner].insert(request);
      uses_.emplace_back(supply.owner, request);
    }
    return neighbour;
  }

  std::uint16_t permutation_of(const Crossing& crossing) {
    const auto [known, is_new] =
        permutations_.try_emplace(crossing, static_cast<std::uint16_t>(table_.permutations.size()));
    if (!is_new) return known->second;
    ensure(table_.permutations.size() <= std::numeric_limits<std::uint16_t>::max(),
           "a stencil table has fewer than 2^16 lane permutations");

    const int lanes = tiling_.lanes();
    std::vector<std::uint8_t> from(lanes);
    std::vector<std::uint8_t> to(lanes);
    std::map<Coord, abi::LaneMask> lanes_of_owner;
    for (int lane = 0; lane < lanes; ++lane) {
      from[lane] = lane < tiling_.live_lanes() ? tiling_.moved_lane(lane, crossing.first_lane) : lane;
      to[from[lane]] = lane;
      if (crossing.owners[lane] != Coord{}) lanes_of_owner[crossing.owners[lane]] |= only(lane);
    }
    table_.permutations.push_back({.owners = static_cast<std::int32_t>(lanes_of_owner.size()),
                                   .first_owner = static_cast<std::int32_t>(table_.selections.size()),
                                   .permutes = crossing.first_lane != 0,
                                   .phased = false});
    for (const auto* row : {&from, &to}) std::ranges::copy(*row, std::back_inserter(table_.permuted_lanes));
    table_.windings.push_back(crossing.windings);
    supplies_.emplace_back();
    for (const auto& [owner, mask] : lanes_of_owner)
      supplies_.back().push_back({owner, add_receiving(from, mask)});
    return known->second;
  }

  /// Adds a selection, and returns its row of selected_lanes for the caller to fill.
  std::span<std::uint8_t> add_selection(abi::LaneMask lanes) {
    table_.selections.push_back({lanes, std::popcount(lanes)});
    table_.selected_lanes.resize(table_.selected_lanes.size() + tiling_.lanes());
    return std::span(table_.selected_lanes).last(tiling_.lanes());
  }

  /// Adds the selection that fills these lanes of a permutation, and returns the lanes that they come from.
  abi::LaneMask add_receiving(const std::vector<std::uint8_t>& from, abi::LaneMask lanes) {
    abi::LaneMask sources = 0;
    for (int lane = 0; lane < tiling_.lanes(); ++lane)
      if (has_lane(lanes, lane)) sources |= only(from[lane]);
    const std::span places = add_selection(lanes);
    for (int lane = 0; lane < tiling_.lanes(); ++lane)
      if (has_lane(lanes, lane)) places[lane] = std::popcount(sources & (only(from[lane]) - 1));
    return sources;
  }

  /// Returns the selection that sends these lanes.
  std::int32_t sending(abi::LaneMask lanes) {
    const auto [known, is_new] =
        sendings_.try_emplace(lanes, static_cast<std::int32_t>(table_.selections.size()));
    if (is_new) {
      auto place = add_selection(lanes).begin();
      for (int lane = 0; lane < tiling_.lanes(); ++lane)
        if (has_lane(lanes, lane)) *place++ = lane;
    }
    return known->second;
  }

  void add_face(const Coord& displacement, const std::set<Request>& wanted, std::int64_t receive_sites) {
    const std::int64_t start = std::ssize(table_.records);
    std::int32_t sites = 0;
    for (const Request& request : wanted) {
      const Coord first = lexical_coord(request.first_site, geometry_.local);
      table_.records.push_back({counted_in(source_, geometry_.parity(first), tiling_.locate(first).vector),
                                sending(request.lanes), sites});
      sites += std::popcount(request.lanes);
    }
    table_.faces.push_back({displacement, {start, std::ssize(table_.records)}, sites, receive_sites});
  }

  const Geometry& geometry_;
  const Tiling& tiling_;
  const std::vector<Coord>& offsets_;
  Sites target_, source_;
  Crossing crossing_;  ///< Reused for every neighbour, so that its arrays are allocated once.

  StencilTable table_;
  std::map<Crossing, std::uint16_t> permutations_;
  std::vector<std::vector<Supply>> supplies_;  ///< One list for each lane permutation.
  std::map<abi::LaneMask, std::int32_t> sendings_;
  Requests requests_;
  std::vector<std::pair<Coord, Request>> uses_;  ///< One for each entry of StencilTable::halo_sites.
};

}  // namespace

void mark_cold(std::span<abi::Neighbour> neighbours, std::size_t neighbours_per_step, std::int64_t warm_steps) {
  if (neighbours.empty()) return;
  std::vector<std::int64_t> last_read(std::ranges::max(neighbours, {}, &abi::Neighbour::vector).vector + 1,
                                      -warm_steps - 1);
  for (std::size_t i = 0; i < neighbours.size(); ++i) {
    const auto step = static_cast<std::int64_t>(i / neighbours_per_step);
    neighbours[i].cold = step - std::exchange(last_read[neighbours[i].vector], step) > warm_steps;
  }
}

Sites source_sites(Sites target, const std::vector<Coord>& offsets) {
  return std::ranges::all_of(offsets, [](const Coord& step) { return parity_of(step) == 1; }) ? opposite(target)
                                                                                              : Sites::all;
}

StencilTable make_stencil_table(const Geometry& geometry, const Tiling& tiling, const Team& team, Sites target,
                                const std::vector<Coord>& offsets, const OwnTiles& tiles) {
  TableBuilder builder(geometry, tiling, team, target, offsets, tiles);
  // Across an odd extent a neighbour's origin has the other parity, so it needs what this rank would need for
  // the opposite sites.
  const bool odd_extent = std::ranges::any_of(geometry.local, [](int extent) { return extent % 2 != 0; });
  const Requests mirrored =
      odd_extent ? TableBuilder(geometry, tiling, team, opposite(target), offsets).requests() : Requests{};
  return std::move(builder).finish(mirrored);
}

}  // namespace ql
