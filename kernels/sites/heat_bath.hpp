// The Cabibbo-Marinari heat-bath and over-relaxation of one link, given its staples.
#pragma once

#include "kernels/sites/subgroups.hpp"

namespace ql::kernels {
namespace {

/// Draws h0 with weight sqrt(1 - h0^2) exp(alpha h0).
inline QL_DEVICE double draw_real_part(double alpha, SiteRandom& random) {
  while (alpha >= 1) {
    // This is the method of Kennedy and Pendleton.
    const double first = log(random.uniform());
    const double cosine = cos(two_pi * random.uniform());
    const double deficit = -(first + cosine * cosine * log(random.uniform())) / alpha;
    const double accept = random.uniform();
    if (accept * accept <= 1 - deficit / 2) return 1 - deficit;
  }
  while (true) {
    // This is Creutz's method, which is more efficient at small alpha.
    const double u = random.uniform();
    const double h0 = alpha > 1e-100 ? log1p(u * expm1(2 * alpha)) / alpha - 1 : 2 * u - 1;
    const double accept = random.uniform();
    if (accept * accept <= 1 - h0 * h0) return h0;
  }
}

inline QL_DEVICE Su2 draw_su2(double alpha, SiteRandom& random) {
  const double h0 = draw_real_part(alpha, random);
  const double length = sqrt(1 - h0 * h0);
  const double cosine = 2 * random.uniform() - 1;
  return {{h0, length * cosine}, polar(length * sqrt(1 - cosine * cosine), two_pi * random.uniform())};
}

/// Multiplies u by rotation(v, k) in each SU(2) subgroup. The subgroup's part of the product u * staple is k v,
/// with v in SU(2) and k >= 0. After each rotation it calls settle(u), which may undo it.
template <class Rotation, class Settle>
inline QL_INLINE void rotate_subgroups(ColourMatrix& u, const ColourMatrix& staple, const Rotation& rotation,
                                       const Settle& settle) {
  const auto w = [&](int row, int column) QL_LAMBDA { return product_entry(u, staple, row, column); };
  for (int gap = 1; gap < abi::colours; ++gap)
    for (int i = 0, j = gap; j < abi::colours; ++i, ++j) {
      const Number a = (w(i, i) + conj(w(j, j))) / 2;
      const Number b = (w(i, j) - conj(w(j, i))) / 2;
      const double k = sqrt(squared(a) + squared(b));
      const Su2 g = rotation(k > 0 ? Su2{a / k, b / k} : Su2{{1, 0}, {}}, k);
      rotate_rows(u, g, i, j);
      settle(u);
    }
}

/// Links along mu on sites of one parity share no loop if their sites have the same class.
inline QL_INLINE int link_class(const Site& site, int mu, int classes) {
  int labels[abi::axes - 1];
  QL_UNROLL for (int i = 0; i < abi::axes - 1; ++i) {
    const int nu = i < mu ? i : i + 1;
    // Each coordinate gets a label that differs from those one and two sites away, also across the boundary.
    // The labels run in cycles of four, which end with two cycles of three if 4 does not divide the extent.
    const int x = site.global(nu);
    const int in_fours = site.extent(nu) - (site.extent(nu) % 4 == 0 ? 0 : 6);
    labels[i] = x < in_fours ? x % 4 : (x - in_fours) % 3;
  }
  // The first class changes with any one label, and the second with any one or two.
  if (classes == abi::UpdateLinks::rectangle_classes) return (labels[0] + labels[1] + labels[2]) % classes;
  return 4 * (labels[0] ^ labels[1]) + (labels[0] ^ labels[2]);
}

/// The part of the action that the sum of the staples leaves out. It is quadratic in the link u.
template <class Staples>
inline QL_INLINE double quadratic_action(const abi::UpdateLinks& args, const ColourMatrix& u,
                                         const Staples& staples) {
  constexpr int n = abi::colours;
  double sum = 0;
  QL_CPU_NO_UNROLL for (int i = 1; i <= args.squared_staples; ++i) {
    ColourMatrix p;
    for (int k = 0; k < abi::matrix_size; ++k)
      for (int c = 0; c < n; ++c)
        p[k / n][k % n] = p[k / n][k % n] + u[k / n][c] * staples[i * abi::matrix_size + c * n + k % n];
    for (int k = 0; k < abi::matrix_size; ++k) sum += (p[k / n][k % n] * p[k % n][k / n]).re;
    for (int c = 0; c < n; ++c) sum -= 4 * p[c][c].re;
  }
  return -args.squared_weight * sum;
}

inline QL_INLINE void update_links(const abi::UpdateLinks& args, const Site& site) {
  if (site.is_fixed(args.mu) ||
      (args.classes > 1 && link_class(site, args.mu, args.classes) != args.only_class))
    return;
  const auto links = site.in(args.links, link_numbers);
  const auto staples = site.in(args.staples, std::int64_t{1 + args.squared_staples} * abi::matrix_size);
  const ColourMatrix staple = matrix_from(staples, 0);
  ColourMatrix u = matrix_from(links, args.mu);

  // The field holds the link as it was last accepted.
  const bool is_tested =
      args.squared_staples > 0 && (site.after_first_inner() <= 0 || site.before_last_inner() <= 0);
  SiteRandom acceptance(args.acceptance, site.global_index());
  const auto settle = [&](ColourMatrix& proposed) QL_LAMBDA {
    if (!is_tested) return;
    const ColourMatrix old = matrix_from(links, args.mu);
    if (log(acceptance.uniform()) >
        quadratic_action(args, old, staples) - quadratic_action(args, proposed, staples))
      proposed = old;
    set_matrix(links, args.mu, proposed);
  };
  if (args.overrelaxes) {
    rotate_subgroups(
        u, staple, [](const Su2& v, double /*k*/) QL_LAMBDA { return v.adjoint() * v.adjoint(); }, settle);
  } else {
    SiteRandom random(args.random, site.global_index());
    rotate_subgroups(
        u, staple,
        [&](const Su2& v, double k)
            QL_LAMBDA { return draw_su2(2 * args.beta * k / abi::colours, random) * v.adjoint(); },
        settle);
  }
  set_matrix(links, args.mu, u);
}

}  // namespace
}  // namespace ql::kernels
