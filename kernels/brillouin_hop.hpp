// The Brillouin hop. Opposite legs are taken together: the Laplacian needs their sum and the derivative their
// difference, which halves the spin algebra. The sums grow in `out`, so a link serves all sources in turn.
#pragma once

#include "kernels/abi.hpp"
#include "kernels/finish.hpp"
#include "kernels/links.hpp"
#include "kernels/neighbour.hpp"
#include "kernels/prefetch.hpp"
#include "kernels/spin.hpp"
#include "kernels/storage.hpp"

namespace ql::kernels {
namespace {

/// The factors of gamma_mu in a forward leg.
template <class Real>
struct Slope {
  Real along[4];
  unsigned axes;  ///< One bit for each that is not zero.
};
template <class Real>
struct Slopes {
  Slope<Real> of[2][abi::brillouin_links];  ///< For H, and for its adjoint.
};
template <class Real>
constexpr Slopes<Real> slopes = [] {
  Slopes<Real> all{};
  for (int dagger = 0; dagger < 2; ++dagger)
    for (int link = 0; link < abi::brillouin_links; ++link) {
      const auto& offset = abi::brillouin_offsets.along[link];
      double size = dagger == 0 ? -abi::brillouin_slope : abi::brillouin_slope;
      for (const int step : offset) size *= step == 0 ? 2 : 1;
      for (int mu = 0; mu < 4; ++mu) {
        all.of[dagger][link].along[mu] = static_cast<Real>(size * offset[mu]);
        all.of[dagger][link].axes |= offset[mu] != 0 ? 1U << mu : 0;
      }
    }
  return all;
}();

enum class Way { forward, backward };

/// One leg of a step, made ready for all its blocks.
///
/// Where the leg only changes lanes, the link is put in the lanes of the spinor and the product is permuted,
/// which costs no trip through memory. Where it has a halo or a phase, each spinor is copied across the edge.
template <class C>
class PreparedLeg {
  using F = Floating<C>;
  using Real = typename C::Real;

 public:
  QL_INLINE PreparedLeg(const abi::BrillouinHop& hop, std::int64_t step, int link, Way way)
      : hop_(hop), leg_(leg_of(hop, step, link, way)), edge_(hop.plan.edges[leg_.edge]) {
    copies_ = edge_.owners > 0 || edge_.phased;
    permutes_ = edge_.permutes && !copies_;
    link_ = stored_link(hop, step, link, way);
    if (way == Way::forward && !permutes_) return;
    Matrix<C> u = Matrices<C>::read(link_, 0);
    if (way == Way::forward) {
      permute_all(u, edge_.to);
    } else {
      if (copies_) cross_edge<F>(u, hop.link_plan, leg_, {link, abi::brillouin_links});
      u = adjoint(u);
    }
    F::write(own_link_, u);
    link_ = own_link_;
  }

  static QL_INLINE const abi::Leg& leg_of(const abi::BrillouinHop& hop, std::int64_t step, int link, Way way) {
    return hop.plan.legs[(step * abi::brillouin_links + link) * 2 + static_cast<int>(way)];
  }
  /// A backward leg has the adjoint of its neighbour's link.
  static QL_INLINE const Real* stored_link(const abi::BrillouinHop& hop, std::int64_t step, int link, Way way) {
    const std::int64_t vector =
        way == Way::forward ? hop.plan.vectors[step] : leg_of(hop, step, link, way).vector;
    return Matrices<C>::address(hop.links, vector * abi::brillouin_links + link);
  }

  QL_INLINE const Real* spinor(int block) {
    const Real* const stored = Spinors<F>::address(hop_.in, std::int64_t{leg_.vector} * hop_.blocks + block);
    if (!copies_) [[likely]]
      return stored;
    Spinor<C> psi = Spinors<F>::read(stored, 0);
    cross_edge<F>(psi, hop_.plan, leg_, {block, hop_.blocks});
    F::write(own_spinor_, psi);
    return own_spinor_;
  }

  /// One colour of the link times that spinor, for each spin.
  QL_INLINE Values<C, abi::spins> times(const Real* spinor, int row) const {
    constexpr int n = abi::colours;
    const auto entries = typename F::View{link_}.unscaled(row * n);
    const typename F::View psi{opaque(spinor)};
    Values<C, abi::spins> sum;
    QL_UNROLL for (int c = 0; c < n; ++c) {
      const C entry = entries[c];
      QL_UNROLL for (int s = 0; s < abi::spins; ++s) sum[s] =
          c == 0 ? entry * psi[s * n] : madd(entry, psi[s * n + c], sum[s]);
    }
    if (permutes_) permute_all(sum, edge_.from);
    return sum;
  }

 private:
  const abi::BrillouinHop& hop_;
  const abi::Leg& leg_;
  const abi::Edge& edge_;
  bool copies_, permutes_;
  const Real* link_;
  alignas(64) Real own_link_[Matrices<C>::words];
  alignas(64) Real own_spinor_[Spinors<F>::words];
};

/// One colour of out = before + (1 + slope . gamma) ahead + (1 - slope . gamma) behind.
template <class C, class Real>
inline QL_INLINE void add_pair(Real* out, const Real* before, const Values<C, abi::spins>& ahead,
                               const Values<C, abi::spins>& behind, const Slope<Real>& slope) {
  constexpr int n = abi::colours;
  const typename Floating<C>::View earlier{before};
  Values<C, abi::spins> sum;
  Values<C, abi::spins> difference;
  QL_UNROLL for (int s = 0; s < abi::spins; ++s) {
    sum[s] = earlier[s * n] + (ahead[s] + behind[s]);
    difference[s] = ahead[s] - behind[s];
  }
  for_each<4>([&](auto mu) QL_INLINE {
    if ((slope.axes >> mu & 1) == 0) return;
    const C factor = C::splat(slope.along[mu]);
    for_each<abi::spins>([&](auto s) QL_INLINE {
      constexpr SpinEntry entry = gamma_entries[mu][s];
      sum[s] = real_madd(factor, rotated<entry.power>(difference[entry.column]), sum[s]);
    });
  });
  QL_UNROLL for (int s = 0; s < abi::spins; ++s) store(out + s * n * Vectors<C>::words, sum[s]);
}

/// Adds both legs of one link to all blocks of a step, and prefetches for a later step and link.
template <class C>
inline QL_INLINE void add_link(const abi::BrillouinHop& hop, std::int64_t step, int link,
                               std::int64_t later_step, int later_link, abi::Range group) {
  using F = Floating<C>;
  using Real = typename C::Real;
  using Leg = PreparedLeg<C>;
  using enum Way;
  constexpr int n = abi::colours;
  alignas(64) static constexpr Real zeros[Spinors<F>::words] = {};
  Leg ahead(hop, step, link, forward);
  Leg behind(hop, step, link, backward);
  const Slope<Real> slope = slopes<Real>.of[hop.dagger ? 1 : 0][link];
  const std::int64_t first_block = std::int64_t{hop.plan.vectors[step]} * hop.blocks;

  Trickle links(Leg::stored_link(hop, later_step, later_link, forward),
                Leg::stored_link(hop, later_step, later_link, backward), Matrices<C>::bytes, n * hop.blocks);
  const std::int64_t next_ahead = Leg::leg_of(hop, later_step, later_link, forward).vector;
  const std::int64_t next_behind = Leg::leg_of(hop, later_step, later_link, backward).vector;
  // Successive links differ in x, as do the steps of a group, so most spinors have just been read.
  bool cold = hop.hints.prefetch;
  for (std::int64_t other = group.begin; other < group.end; ++other)
    cold &= Leg::leg_of(hop, other, link, forward).vector != next_ahead;

  for (int block = 0; block < hop.blocks; ++block) {
    if (is_idle(hop.idle, block)) continue;
    Real* const out = Spinors<F>::address(hop.out, first_block + block);
    const Real* const before = link == 0 ? zeros : out;
    const Real* const from_ahead = ahead.spinor(block);
    const Real* const from_behind = behind.spinor(block);
    QL_NO_UNROLL for (int row = 0; row < n; ++row) {
      if (cold)
        prefetch<Reuse::soon, Spinors<F>::bytes, n>(
            Spinors<F>::address(hop.in, next_ahead * hop.blocks + block), row);
      const auto one = ahead.times(from_ahead, row);
      if (cold)
        prefetch<Reuse::soon, Spinors<F>::bytes, n>(
            Spinors<F>::address(hop.in, next_behind * hop.blocks + block), row);
      const auto other = behind.times(from_behind, row);
      if (hop.hints.prefetch) links.take_turn();
      add_pair(Vectors<C>::address(out, row), Vectors<C>::address(before, row), one, other, slope);
    }
  }
}

template <class C>
void brillouin_hop(const abi::BrillouinHop& hop, abi::Range steps) {
  using F = Floating<C>;
  // Neighbouring steps take each link in turn, so that they share spinors while these are in the nearer caches.
  constexpr std::int64_t group = sizeof(typename C::Real) == sizeof(float) ? 4 : 8;
  for (std::int64_t first = steps.begin; first < steps.end; first += group) {
    const std::int64_t end = first + group < steps.end ? first + group : steps.end;
    for (int link = 0; link < abi::brillouin_links; ++link)
      for (std::int64_t step = first; step < end; ++step) {
        const bool last = link + 1 == abi::brillouin_links;
        const std::int64_t later = !last ? step : step + group < steps.end ? step + group : step;
        add_link<C>(hop, step, link, later, last ? 0 : link + 1, {first, end});
      }
    for (std::int64_t step = first; step < end; ++step)
      for (int block = 0; block < hop.blocks; ++block) {
        const std::int64_t vector = hop.plan.vectors[step];
        if (!is_idle(hop.idle, block))
          finish_block<F>(hop, vector, block, Spinors<F>::address(hop.out, vector * hop.blocks + block));
      }
  }
}

}  // namespace
}  // namespace ql::kernels
