#include "comm/rank_grid.hpp"

#include <algorithm>
#include <limits>

namespace ql {
namespace {

void check_ranks(const Coord& lattice, const Coord& ranks, int count) {
  for (int axis = 0; axis < axes; ++axis)
    if (ranks[axis] < 1 || lattice[axis] % ranks[axis] != 0)
      refuse("ranks={} does not divide the lattice {} in {}", coord_text(ranks), extents_text(lattice),
             axis_names[axis]);
  if (lattice[0] / ranks[0] % 2 != 0)
    refuse("ranks={} leaves an odd x extent on each rank of the lattice {}; split another axis",
           coord_text(ranks), extents_text(lattice));
  if (volume(ranks) != count)
    refuse("ranks={} needs {} ranks, but there are {}", coord_text(ranks), volume(ranks), count);
}

/// A rough estimate of the time per site with this grid of ranks.
double cost(const Coord& lattice, const Coord& ranks) {
  // The SIMD lanes are cut from x and y, so splitting those axes makes more vectors depend on the halo.
  constexpr std::array<double, axes> face_weight{2.0, 1.5, 1.01, 1.0};
  double faces = 0;
  double lanes = 0.5;
  for (int axis = 0; axis < axes; ++axis) {
    const int extent = lattice[axis] / ranks[axis];
    if (ranks[axis] > 1) faces += face_weight[axis] / extent;
    lanes *= extent & -extent;
  }
  // The grid must not depend on the back end, which is chosen later, so this assumes a wide one.
  constexpr double widest = 16;
  return (1 + faces) / std::min(lanes, widest);
}

}  // namespace

Coord choose_ranks(const Coord& lattice, int count) {
  const auto divisors = [](int extent, int rest) {
    std::vector<int> found;
    for (int n = 1; n <= std::min(extent, rest); ++n)
      if (extent % n == 0 && rest % n == 0) found.push_back(n);
    return found;
  };
  Coord best{};
  double least = std::numeric_limits<double>::infinity();
  for (const int x : divisors(lattice[0] / 2, count))
    for (const int y : divisors(lattice[1], count / x))
      for (const int z : divisors(lattice[2], count / x / y)) {
        const Coord ranks{x, y, z, count / x / y / z};
        if (lattice[3] % ranks[3] != 0 || cost(lattice, ranks) >= least) continue;
        least = cost(lattice, ranks);
        best = ranks;
      }
  if (volume(best) == 0)
    refuse("no grid of {} ranks divides the lattice {} and leaves an even x extent", count,
           extents_text(lattice));
  return best;
}

RankGrid::RankGrid(Communicator& comm, const Coord& lattice, const std::optional<Coord>& ranks,
                   const std::optional<Coord>& coords) {
  comm.together([&] {
    if (coords && !ranks) refuse("a rank's coordinates were given without the rank grid");
    ranks_ = ranks ? *ranks : choose_ranks(lattice, comm.size());
    check_ranks(lattice, ranks_, comm.size());
    coords_ = coords ? *coords : lexical_coord(comm.rank(), ranks_);
    if (!inside(coords_, ranks_))
      refuse("the coordinates {} lie outside ranks={}", coord_text(coords_), coord_text(ranks_));
  });
  comm.require_same("the rank grid", coord_text(ranks_));

  rank_at_.assign(comm.size(), -1);
  const auto all = comm.gather(coords_, Communicator::Among::all);
  for (int rank = 0; rank < comm.size(); ++rank) {
    const Coord theirs{all[rank][0], all[rank][1], all[rank][2], all[rank][3]};
    int& holder = rank_at_[lexical_index(theirs, ranks_)];
    if (holder >= 0) refuse("ranks {} and {} both have the coordinates {}", holder, rank, coord_text(theirs));
    holder = rank;
  }
}

}  // namespace ql
