#include "hmc/flavours.hpp"

#include <cmath>
#include <map>

namespace ql {
namespace {

/// The masses of the two flavours, of the single one and of Hasenbusch's quarks form one rising list. Each
/// factor is the ratio of two neighbours in it, and has all the flavours that are no heavier than the first of
/// them.
std::vector<MonomialSettings> staggered_monomials(const Flavours& flavours) {
  struct Mass {
    Quarks quarks;
    int flavours, level;
  };
  std::map<double, Mass> masses;
  const auto add = [&](const Quarks& quarks, int count, int level) {
    masses.try_emplace(std::abs(quarks.options().real("mass")), Mass{quarks, 0, level})
        .first->second.flavours += count;
  };
  for (std::size_t i = 0; i < flavours.pair.size(); ++i)
    add(flavours.pair[i], i == 0 ? 2 : 0, flavours.pair_levels[i]);
  if (flavours.single) add(*flavours.single, 1, flavours.single_level);

  std::vector<MonomialSettings> monomials;
  int lighter = 0;
  for (auto next = masses.begin(); next != masses.end();) {
    const Mass& own = (next++)->second;
    lighter += own.flavours;
    const std::optional<Quarks> heavy =
        next != masses.end() ? std::optional(next->second.quarks) : std::nullopt;
    monomials.push_back({rooted_staggered(own.quarks, heavy, lighter, flavours.solves), own.level});
  }
  if (flavours.charm)
    monomials.push_back({rooted_staggered(*flavours.charm, {}, 1, flavours.solves), flavours.single_level});
  return monomials;
}

}  // namespace

std::vector<MonomialSettings> monomials_of(const Flavours& flavours) {
  if (!flavours.single && flavours.pair.empty()) return {};
  if ((flavours.single ? *flavours.single : flavours.pair.front()).action().has.parity_normal)
    return staggered_monomials(flavours);
  std::vector<MonomialSettings> monomials;
  const std::vector<Quarks>& pair = flavours.pair;
  for (std::size_t i = 0; i < pair.size(); ++i) {
    const int level = flavours.pair_levels[i];
    std::optional<Quarks> heavy;
    if (i + 1 < pair.size()) {
      heavy = pair[i + 1];
    } else if (pair[i].action().has.walls) {
      heavy = pair[i].with("mass", 1);
    } else {
      monomials.push_back({diagonal_determinant(pair.front(), 2), level});
    }
    monomials.push_back({two_flavours(pair[i], heavy, flavours.solves), level});
  }
  if (flavours.regulator && flavours.regulator->wider)
    monomials.push_back(
        {two_flavours(pair.front(), flavours.regulator->wider, flavours.solves), flavours.pair_levels.front()});
  if (!flavours.single) return monomials;
  const Quarks& single = *flavours.single;
  if (single.action().has.walls) {
    monomials.push_back({eofa_flavour(single, flavours.solves), flavours.single_level});
  } else {
    monomials.push_back({diagonal_determinant(single, 1), flavours.single_level});
    monomials.push_back({rational_flavour(single, flavours.solves, flavours.rational), flavours.single_level});
  }
  return monomials;
}

}  // namespace ql
