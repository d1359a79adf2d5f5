// Preparing the eight links of a site for the staggered Dslash: their phases, and their compression.
#pragma once

#include "kernels/abi/staggered.hpp"
#include "kernels/sites/site.hpp"

namespace ql::kernels {
namespace {

inline QL_INLINE void sign_matrices(const abi::SignMatrices& args, const Site& site) {
  const auto matrices = site.in(args.matrices, std::int64_t{abi::axes} * abi::matrix_size);
  for (int mu = 0; mu < abi::axes; ++mu)
    if (site.staggered_sign(args.signs, mu) < 0)
      for (int k = mu * abi::matrix_size; k < (mu + 1) * abi::matrix_size; ++k)
        matrices.set(k, matrices[k] * -1.0);
}

/// The sign or phase that multiplies a site's link in this direction.
inline QL_INLINE Number staggered_factor(const abi::PhaseStaggeredLinks& args, const Site& site,
                                         int direction) {
  const int mu = direction / 2;
  const bool backward = direction % 2 == 1;
  const double sign = (backward ? -1 : 1) * site.staggered_sign(args.signs, mu);
  if (!args.are_long) return {sign, 0};

  const int extent = site.extent(mu);
  const int start = site.global(mu) + (backward ? 3 * (extent - 1) : 0);
  Number left{1, 0};
  for (int step = 1; step < 3; ++step) {
    const Number spread = number_at(args.spread[mu]);
    left = left * ((start + step + 1) % extent == 0 ? spread * number_at(args.boundary[mu]) : spread);
  }
  return (backward ? left : conj(left)) * sign;
}

inline QL_INLINE void phase_staggered_links(const abi::PhaseStaggeredLinks& args, const Site& site) {
  const auto links = site.in(args.links, abi::whole_staggered_links);
  for (int direction = 0; direction < abi::directions; ++direction) {
    const Number factor = staggered_factor(args, site, direction);
    if (is_one(factor)) continue;
    for (int k = direction * abi::matrix_size; k < (direction + 1) * abi::matrix_size; ++k)
      links.set(k, factor * links[k]);
  }
}

inline QL_INLINE void compress_staggered_links(const abi::CompressStaggeredLinks& args, const Site& site) {
  using Survey = abi::CompressStaggeredLinks;
  constexpr int n = abi::colours;
  constexpr int kept = abi::fewest_rows * n;
  for (int direction = 0; direction < abi::directions; ++direction) {
    const ColourMatrix u = matrix_from(site.in(args.links, abi::whole_staggered_links), direction);
    Number cross[n];
    Number factor;
    double square = 0;
    QL_UNROLL for (int c = 0; c < n; ++c) {
      cross[c] = cofactor(u, c);
      square += squared(cross[c]);
      factor = factor + cross[c] * u[n - 1][c];
    }
    factor = square > 0 ? factor / square : Number{};
    if (args.compressed != nullptr) {
      const auto to = site.in(args.compressed, abi::compressed_staggered_links);
      QL_UNROLL for (int k = 0; k < kept; ++k) to.set(direction * kept + k, u[k / n][k % n] / args.size);
      to.set(abi::directions * kept + direction, factor * args.size);
      continue;
    }
    double first_row = 0;
    double error = 0;
    QL_UNROLL for (int c = 0; c < n; ++c) {
      first_row += squared(u[0][c]);
      error += squared(u[n - 1][c] - factor * conj(cross[c]));
    }
    site.keep_largest(Survey::first_row_squared, first_row);
    site.keep_largest(Survey::factor_squared, squared(factor));
    site.keep_largest(Survey::error_squared, error);
  }
}

}  // namespace
}  // namespace ql::kernels
