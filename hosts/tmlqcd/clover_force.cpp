// The last step of tmLQCD's clover force, which multiplies the matrices that it has collected by the leaves.
#include <cmath>
#include <utility>

#include "hosts/tmlqcd/force.hpp"

namespace ql::hosts::tmlqcd {

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's --wrap fixes the names.
extern "C" {
using Leaves = void(Fields* fields, double kappa, double csw);
Leaves __real_sw_all, __wrap_sw_all;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

/// Returns X - X^dagger, where X is a times the first matrix plus b times the second.
Link skewed(std::complex<double> a, const Link& first, std::complex<double> b, const Link& second) {
  Link x;
  for (int k = 0; k < 9; ++k) x[k] = a * first[k] + b * second[k];
  Link skew;
  for (int k = 0; k < 9; ++k) skew[k] = x[k] - std::conj(x[k % 3 * 3 + k / 3]);
  return skew;
}

/// The force without its factor, which is -kappa csw.
Force force_of_leaves() {
  constexpr std::complex<double> i{0, 1};
  static std::vector<std::array<Link, 6>> tensor(VOLUME);
  for (int site = 0; site < VOLUME; ++site) {
    const auto [t, x, y, z] = Four{site / (LX * LY * LZ), site / (LY * LZ) % LX, site / LZ % LY, site % LZ};
    const Link* const m = swm[site];
    const Link* const p = swp[site];
    tensor[((t * LZ + z) * LY + y) * LX + x] = {skewed(i, p[2], -i, p[0]), skewed(1, p[3], -1, p[1]),
                                                skewed(i, m[1], i, m[3]),  skewed(-i, p[1], -i, p[3]),
                                                skewed(1, m[3], -1, m[1]), skewed(i, m[0], -i, m[2])};
  }
  return force_from([](Link* matrices) {
    return ql_gauge_clover_force(state().gauge(), state().link_layout(), matrices, tensor.data());
  });
}

/// tmLQCD adds some terms to its halo, and sends them on later. So what is compared is the sum of each
/// component over all links of a direction, to which the halo contributes too.
void require_own_force(const Fields& fields, const Force& ours) {
  const TimeShare share("checks");
  Force difference = own_force(fields, VOLUMEPLUSRAND, [](Fields* apart) { __real_sw_all(apart, 1, 1); });
  add(difference.data(), 1, ours);
  std::array<Algebra, 4> sums{};
  double square = 0;
  for (std::size_t link = 0; link < difference.size(); ++link)
    for (std::size_t a = 0; a < difference[link].size(); ++a) {
      sums[link % 4][a] += difference[link][a];
      if (link < ours.size()) square += ours[link][a] * ours[link][a];
    }
  const double limit = 1e-9 * std::sqrt(state().ranks().sum(square));
  for (const Algebra& of_direction : sums)
    for (const double sum : of_direction)
      if (!(std::abs(state().ranks().sum(sum)) <= limit))
        stop(
            "our clover force is not the application's sw_all, so this run must be linked without the adapter");
}

}  // namespace

void __wrap_sw_all(Fields* fields, double kappa, double csw) {
  if (fields->links != g_gauge_field) return __real_sw_all(fields, kappa, csw);
  const TimeShare share("clover force");
  const Force force = force_of_leaves();
  static bool is_first = true;
  if (std::exchange(is_first, false)) require_own_force(*fields, force);
  add(fields->derivative[0], -kappa * csw, force);
}

}  // namespace ql::hosts::tmlqcd
