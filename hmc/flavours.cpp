#include "hmc/flavours.hpp"

namespace ql {

std::vector<MonomialSettings> monomials_of(const Flavours& flavours) {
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
