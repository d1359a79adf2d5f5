#include "solvers/slice_rule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ql {
namespace {

/// Rounding leaves this share of each term of A x in the residual. The terms from neighbouring slices matter
/// where the solution itself cancels, as it can on free fields. The diagonal term matters at a very large mass.
constexpr double rounding = 1e-14;
/// The square of anything smaller is not a normal double.
constexpr double least_norm = 1e-150;
/// Between the walls a domain-wall solution is small, and it determines the residual mass. The residual is
/// therefore also compared with the solution at each s, with a limit that is looser by this factor.
constexpr double slack_in_s = 50;

}  // namespace

SliceTable SliceRule::limits(FieldView x) const {
  SliceTable squares = slice_squares(x);
  const int ls = squares.ls();
  SliceTable result(x);
  for (int i = 0; i < x.shape().sources; ++i) {
    const auto own = squares.of_source(i);
    const double whole = std::sqrt(std::reduce(own.begin(), own.end()));
    // The solution is zero only if x = 0 has already met the target.
    if (whole == 0) {
      std::ranges::fill(result.of_source(i), std::max(targets_[i], least_norm));
      continue;
    }
    const double tolerance =
        std::max(slack_ * targets_[i] / source_norms_[i], rounding * source_norms_[i] / whole);
    for (int t = 0; t < squares.times(); ++t) {
      double mean = 0;
      for (int s = 0; s < ls; ++s) mean += squares(i, t, s) / ls;
      for (int s = 0; s < ls; ++s) {
        const double solution = std::sqrt(std::min(mean, slack_in_s * slack_in_s * squares(i, t, s)));
        double around = squares(i, t - 1, s) + squares(i, t + 1, s);
        if (ls > 1) around += squares(i, t, s - 1) + squares(i, t, s + 1);
        // The solution and the residual are both zero on a boundary in time, which must not set the least
        // limit.
        result(i, t, s) = x.lattice().geometry().is_inner_slice(t)
                              ? std::max({tolerance * solution, rounding * std::sqrt(around), least_norm})
                              : HUGE_VAL;
      }
    }
  }
  return result;
}

SliceRule::Remainder SliceRule::isolate_remainder(FieldView x, FieldSpan r, const Reals& norms) const {
  const int sources = x.shape().sources;
  SliceTable limit = limits(x);
  Reals least(sources);
  for (int i = 0; i < sources; ++i) least[i] = std::min(targets_[i], std::ranges::min(limit.of_source(i)));
  Remainder remainder{Reals(sources), Reals(sources)};
  if ((norms <= least).min()) return remainder;

  SliceTable squares = slice_squares(r);
  SliceTable kept(x);
  for (int i = 0; i < sources; ++i) {
    const auto square = squares.of_source(i);
    const auto most = limit.of_source(i);
    const auto meets = [](double squared, double bound) { return std::sqrt(squared) <= bound; };
    if (norms[i] <= targets_[i] && std::ranges::equal(square, most, meets)) continue;
    for (std::size_t k = 0; k < square.size(); ++k) {
      if (norms[i] <= targets_[i] && meets(square[k], margin * most[k])) continue;
      kept.of_source(i)[k] = 1;
      remainder.norms[i] += square[k];
    }
    remainder.norms[i] = std::sqrt(remainder.norms[i]);
    remainder.allowed[i] = margin * least[i];
  }
  if (remainder.norms.max() > 0) scale_slices(r, kept);
  return remainder;
}

}  // namespace ql
