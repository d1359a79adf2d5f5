// The Brillouin Dslash. The sums are accumulated in `out`, so that each link can be applied to all sources in
// turn.
#pragma once

#include "kernels/brillouin/spin.hpp"
#include "kernels/gauge/links.hpp"
#include "kernels/simd/prefetch.hpp"
#include "kernels/simd/storage.hpp"
#include "kernels/stencil/neighbours.hpp"
#include "kernels/wilson/finish.hpp"

namespace ql::kernels {
namespace {

enum class Way { forward, backward };

/// One neighbour of a step, made ready for all its blocks.
///
/// If the neighbour only needs its lanes permuted, the link is put in the lanes of the spinor and the product
/// is permuted, which costs no trip through memory. If it has a halo or a phase, each spinor is copied.
template <class C>
class PreparedNeighbour {
  using F = Floating<C>;
  using Real = typename C::Real;

 public:
  QL_INLINE void prepare(const abi::BrillouinStencil& stencil, std::int64_t step, int link, Way way) {
    neighbour_ = &neighbour_of(stencil, step, link, way);
    const abi::LanePermutation& permutation = stencil.table.permutations[neighbour_->permutation];
    from_ = permuted_lanes<C>(stencil.table, neighbour_->permutation);
    spinors_ = stored_spinors(stencil, step, link, way);
    copies_ = crosses_boundary(permutation);
    permutes_ = permutation.permutes && !copies_;
    link_ = stored_link(stencil, step, link, way);
    if (way == Way::forward && !permutes_) return;
    if (way == Way::backward && copies_) [[unlikely]]
      link_ = copy_across<abi::matrix_size>(own_link_, link_, stencil.link_table, {link, abi::brillouin_links});
    Matrix<C> u = Matrices<C>::read(link_, 0);
    if (way == Way::forward) {
      permute_all(u, from_ + C::lanes);
    } else {
      u = adjoint(u);
    }
    F::write(own_link_, u);
    link_ = own_link_;
  }

  static QL_INLINE const abi::Neighbour& neighbour_of(const abi::BrillouinStencil& stencil, std::int64_t step,
                                                      int link, Way way) {
    return stencil.table.neighbours[(step * abi::brillouin_links + link) * 2 + static_cast<int>(way)];
  }
  /// A backward neighbour is multiplied by the adjoint of its own link.
  static QL_INLINE const Real* stored_link(const abi::BrillouinStencil& stencil, std::int64_t step, int link,
                                           Way way) {
    const std::int64_t vector =
        way == Way::forward ? stencil.table.vectors[step] : neighbour_of(stencil, step, link, way).vector;
    return Matrices<C>::address(stencil.links, vector * abi::brillouin_links + link);
  }
  static QL_INLINE const Real* stored_spinors(const abi::BrillouinStencil& stencil, std::int64_t step, int link,
                                              Way way) {
    return Spinors<F>::address(stencil.in,
                               std::int64_t{neighbour_of(stencil, step, link, way).vector} * stencil.blocks);
  }

  QL_INLINE const Real* stored_spinor(int block) const { return Spinors<F>::address(spinors_, block); }

  /// Returns the neighbour's spinor, which is put in `space` if it has to be copied.
  QL_INLINE const Real* spinor(const abi::BrillouinStencil& stencil, int block, Real* space) const {
    const Real* const stored = stored_spinor(block);
    if (!copies_) [[likely]]
      return stored;
    return copy_across<abi::spinor_size>(space, stored, stencil.table, {block, stencil.blocks});
  }

  /// Returns colour `row` of the link times the spinor, for each spin.
  QL_INLINE Values<C, abi::spins> times(const Real* spinor, int row) const {
    constexpr int n = abi::colours;
    const auto entries = typename F::View{link_}.unscaled(row * n);
    const typename F::View psi{opaque(spinor)};
    Values<C, abi::spins> sum;
    QL_UNROLL for (int c = 0; c < n; ++c) {
      const C entry = entries[c];
      QL_UNROLL for (int s = 0; s < abi::spins; ++s) {
        const C x = held(psi[s * n + c]);
        sum[s] = c == 0 ? entry * x : madd(entry, x, sum[s]);
      }
    }
    if (permutes_) permute_all(sum, from_);
    return sum;
  }

 private:
  /// Copies a stored block of n numbers into `space` as it arrives across the boundary, and returns `space`.
  template <int n>
  QL_CPU_NOINLINE const Real* copy_across(Real* space, const Real* stored, const abi::StencilTable& table,
                                          BlockOf which) const {
    Values<C, n> values = Blocks<F, n>::read(stored, 0);
    if (table.permutations[neighbour_->permutation].permutes) permute_all(values, from_);
    cross_boundary<F, n>(values, table, *neighbour_, which, 0);
    F::write(space, values);
    return space;
  }

  const abi::Neighbour* neighbour_;
  const std::uint8_t* from_;
  bool copies_, permutes_;
  const Real *link_, *spinors_;
  alignas(64) Real own_link_[Matrices<C>::words];
};

/// The two opposite neighbours of one link at one step, and what they prefetch for a later link.
template <class C>
class PreparedLink {
  using F = Floating<C>;
  using Real = typename C::Real;
  using Prepared = PreparedNeighbour<C>;
  static constexpr int n = abi::colours;

 public:
  QL_INLINE void prepare(const abi::BrillouinStencil& stencil, void* out, std::int64_t step, int link) {
    QL_UNROLL for (int way = 0; way < 2; ++way) neighbours_[way].prepare(stencil, step, link,
                                                                         static_cast<Way>(way));
    slope_ = &slopes<Real>.of[stencil.dagger ? 1 : 0][link];
    out_ = Spinors<F>::address(out, std::int64_t{stencil.table.vectors[step]} * stencil.blocks);
    is_first_ = link == 0;
  }

  /// Chooses what to prefetch for a later link. Successive links differ in x, as do the steps of a group, so
  /// most of that link's spinors will just have been read.
  QL_INLINE void expect(const abi::BrillouinStencil& stencil, std::int64_t step, int link, abi::Range group) {
    const std::int32_t vector = Prepared::neighbour_of(stencil, step, link, Way::forward).vector;
    cold_ = stencil.hints.prefetch;
    for (std::int64_t other = group.begin; link > 0 && other < group.end; ++other)
      cold_ &= Prepared::neighbour_of(stencil, other, link - 1, Way::forward).vector != vector;
    for (int i = 0; i < 2; ++i) {
      const auto way = static_cast<Way>(i);
      const Real* const stored =
          stencil.hints.prefetch ? Prepared::stored_link(stencil, step, link, way) : nullptr;
      later_links_[i] = Trickle(stored, Matrices<C>::bytes, stencil.blocks);
      later_spinors_[i] = Prepared::stored_spinors(stencil, step, link, way);
    }
  }

  /// Adds both neighbours to one block of the output. Meanwhile the spinors that `next` needs for `next_block`
  /// come into the nearest cache.
  QL_INLINE void add_to(const abi::BrillouinStencil& stencil, int block, const PreparedLink& next,
                        int next_block) {
    alignas(64) static constexpr Real zeros[Spinors<F>::words] = {};
    alignas(64) Real space[2][Spinors<F>::words];
    Real* const out = Spinors<F>::address(out_, block);
    const Real* const before = is_first_ ? zeros : out;
    const Real* const spinors[] = {neighbours_[0].spinor(stencil, block, space[0]),
                                   neighbours_[1].spinor(stencil, block, space[1])};
    const Slope<Real> slope = *slope_;
    const bool cold = cold_;
    QL_UNROLL for (Trickle& trickle : later_links_) trickle.fetch();
    QL_UNROLL for (int row = 0; row < n; ++row) {
      Values<C, abi::spins> products[2];
      QL_UNROLL for (int way = 0; way < 2; ++way) {
        if (cold)
          prefetch<Reuse::soon, Spinors<F>::bytes, n>(Spinors<F>::address(later_spinors_[way], block), row);
        prefetch<Reuse::at_once, Spinors<F>::bytes, n>(next.neighbours_[way].stored_spinor(next_block), row);
        products[way] = neighbours_[way].times(spinors[way], row);
      }
      const auto earlier = Vectors<C>::view(before, row);
      const auto sum =
          with_pair([&](int s) QL_LAMBDA { return earlier[s * n]; }, products[0], products[1], slope);
      Real* const to = Vectors<C>::address(out, row);
      QL_UNROLL for (int s = 0; s < abi::spins; ++s) store(to + s * n * Vectors<C>::words, sum[s]);
    }
  }

 private:
  Prepared neighbours_[2];  ///< Indexed by Way.
  const Slope<Real>* slope_;
  Real* out_;
  bool is_first_, cold_;
  Trickle later_links_[2];
  const Real* later_spinors_[2];
};

/// Each block takes this many links in turn, while its sum is in the nearest cache.
constexpr int links_per_run = 2;
/// Neighbouring steps take each run in turn, so that they share spinors while these are in the second-level
/// cache.
constexpr std::int64_t steps_per_group = 8;
static_assert(abi::brillouin_links % links_per_run == 0);

/// Adds the run of links from `start` to all blocks of a step, and prefetches for its next run or for the next
/// group.
template <class C>
inline QL_INLINE void add_run(const abi::BrillouinDslash& args, std::int64_t step, int start, abi::Range group,
                              std::int64_t end) {
  const abi::BrillouinStencil& stencil = args.stencil;
  const bool is_last = start + links_per_run == abi::brillouin_links;
  const std::int64_t later = is_last && step + steps_per_group < end ? step + steps_per_group : step;
  PreparedLink<C> run[links_per_run];
  QL_CPU_NO_UNROLL for (int i = 0; i < links_per_run; ++i) {
    run[i].prepare(stencil, args.output.out, step, start + i);
    run[i].expect(stencil, later, is_last ? i : start + links_per_run + i, is_last ? abi::Range{} : group);
  }
  for (int block = 0; block < stencil.blocks; ++block) {
    if (has_converged(stencil.converged, block)) continue;
    QL_CPU_NO_UNROLL for (int i = 0; i < links_per_run; ++i) run[i].add_to(
        stencil, block, run[(i + 1) % links_per_run], block + (i + 1) / links_per_run);
  }
}

template <class C>
void brillouin_dslash(const abi::BrillouinDslash& args, abi::Range steps) {
  const abi::BrillouinStencil& stencil = args.stencil;
  using F = Floating<C>;
  for (std::int64_t first = steps.begin; first < steps.end; first += steps_per_group) {
    const std::int64_t end = first + steps_per_group < steps.end ? first + steps_per_group : steps.end;
    for (int start = 0; start < abi::brillouin_links; start += links_per_run)
      for (std::int64_t step = first; step < end; ++step)
        add_run<C>(args, step, start, {first, end}, steps.end);
    for (std::int64_t step = first; step < end; ++step)
      for (int block = 0; block < stencil.blocks; ++block) {
        const std::int64_t vector = stencil.table.vectors[step];
        if (!has_converged(stencil.converged, block))
          finish_block<F>(args, vector, block,
                          Spinors<F>::address(args.output.out, vector * stencil.blocks + block));
      }
  }
}

}  // namespace
}  // namespace ql::kernels
