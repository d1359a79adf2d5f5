// The links and the clover term on the boundaries in time.
#pragma once

#include "kernels/sites/links.hpp"

namespace ql::kernels {
namespace {

inline QL_INLINE void fix_links(const abi::FixLinks& args, const Site& site) {
  for (int mu = 0; mu < abi::axes; ++mu) {
    if (!site.is_fixed(mu)) continue;
    ColourMatrix u;
    if (mu != time_axis) {
      QL_UNROLL for (int c = 0; c < abi::colours; ++c) u[c][c] = number_at(args.start.diagonals[mu][c]);
    }
    set_matrix(site.in(args.links, link_numbers), mu, u);
  }
}

inline QL_INLINE void survey_boundary(const abi::SurveyBoundary& args, const Site& site) {
  using Survey = abi::SurveyBoundary;
  constexpr int n = abi::colours;
  const auto links = site.in(args.links, link_numbers);
  const int t = site.global(time_axis);
  if (t == site.extent(time_axis) - 1) {
    for (int k = 0; k < abi::matrix_size; ++k)
      site.keep_largest(Survey::closing_entry, squared(links[time_axis * abi::matrix_size + k]));
    QL_CPU_NO_UNROLL for (int mu = 0; mu < time_axis; ++mu) {
      const ColourMatrix u = matrix_from(links, mu);
      if (is_finite(u) && holds_phase(u)) site.keep_largest(Survey::spatial_phase, 1);
    }
  }
  for (int mu = 0; mu < time_axis && t < 2; ++mu)
    for (int k = 0; k < abi::matrix_size; ++k) {
      const Number entry = links[mu * abi::matrix_size + k];
      if (k / n != k % n) {
        site.keep_largest(t == 0 ? Survey::start_off_diagonal : Survey::next_off_diagonal, squared(entry));
      } else if (t == 0) {
        site.keep_largest(Survey::start_error, squared(entry - number_at(args.start.diagonals[mu][k / n])));
        if (mu == args.axis && k / n < 2 && site.global_index() == 0)
          site.keep_largest(Survey::first_angle + k / n, Survey::angle_offset + atan2(entry.im, entry.re));
      }
    }
}

inline QL_INLINE void bound_clover(const abi::BoundClover& args, const Site& site) {
  const auto clover = site.in(args.clover, abi::clover_size);
  if (!site.is_inner()) {
    for (int k = 0; k < abi::clover_size; ++k) clover.set(k, {});
  } else if (site.after_first_inner() == 0 || site.before_last_inner() == 0) {
    const double added = site.after_first_inner() == 0 ? args.on_first : args.on_last;
    for (int k = 0; k < abi::clover_size; ++k)
      if (k % abi::clover_block_size < abi::half_spinor_size / 2)
        clover.set(k, clover[k] + Number{added, added});
  }
}

}  // namespace
}  // namespace ql::kernels
