// The Wilson hop, with the diagonal terms and the linear algebra that follow it fused into the same sweep.
#pragma once

#include "kernels/abi/backend.hpp"
#include "kernels/blas/fused_blas.hpp"
#include "kernels/simd/storage.hpp"
#include "kernels/stencil/colour.hpp"
#include "kernels/stencil/neighbours.hpp"
#include "kernels/wilson/diagonal_term.hpp"
#include "kernels/wilson/finish.hpp"
#include "kernels/wilson/prefetcher.hpp"
#include "kernels/wilson/schedules.hpp"
#include "kernels/wilson/spin.hpp"

namespace ql::kernels {
namespace {

/// The projected neighbour beyond a boundary of the rank or the lattice. Few legs need it, so all share a copy.
template <class F, class C, class Input>
QL_NOINLINE void fetch_across(HalfSpinor<C>& half, const abi::WilsonDslash& hop,
                              const abi::Neighbour& neighbour, int block, int projector, Input input) {
  auto values = project<C>(
      projector, input(Spinors<F>::view(hop.in, std::int64_t{neighbour.vector} * hop.blocks + block)));
  cross_edge<F>(values, hop.table, neighbour, {block, hop.blocks});
  half = values;
}

/// Of each projector's link.
template <class C>
using ComputedRows = Colours<C>[abi::directions];

/// The sum of the legs in these directions, without the scale of their links. Before each leg it calls
/// `between` with its number, and whether it is taken.
///
/// One spin at a time leaves room for the link in registers, and mixes the loads among the multiply-adds.
template <class F, int rows, class Between, class Input = AsStored, class C = typename F::C>
inline QL_INLINE Spinor<C> gather(const abi::WilsonDslash& hop, Position at, std::uint32_t directions,
                                  typename F::View links, ComputedRows<C>& computed, const Between& between,
                                  const Input& input = {}) {
  constexpr int n = abi::colours;
  const abi::Neighbour* const neighbours = hop.table.neighbours + at.step * abi::directions;
  const Column<Spinors<F>> in(hop.in, at.block, hop.blocks);
  const std::ptrdiff_t flip = direction_of(hop, 0);
  Spinor<C> sum;
  QL_UNROLL for (C& component : sum.at) component = C::splat(0);
  for_each<abi::directions>([&](auto projector) QL_LAMBDA {
    // Weighting the sum, not the links, leaves them unitary and so compressible.
    if constexpr (projector == first_temporal) {
      if (hop.spatial_weight != 1) [[unlikely]] {
        QL_UNROLL for (C& component : sum.at) component = real_mul(C::splat(hop.spatial_weight), component);
      }
    }
    const std::ptrdiff_t direction = projector ^ flip;
    // A step that skips a leg is followed, as a rule, by one that skips the same.
    const bool wanted = directions == all_directions || (directions >> direction & 1) != 0;
    between(projector, wanted);
    if (!wanted) [[unlikely]]
      return;
    const abi::Neighbour& neighbour = neighbours[direction];
    const abi::LanePermutation* permutation = nullptr;
    bool across = false;
    HalfSpinor<C> beyond;
    // Were it set only on one branch, a GPU would keep registers for it through the whole kernel.
    if constexpr (Threaded<C>) beyond = {};
    if (neighbour.permutation != 0) [[unlikely]] {
      permutation = hop.table.permutations + neighbour.permutation;
      across = permutation->owners > 0 || permutation->phased;
      if (across) [[unlikely]]
        fetch_across<F>(beyond, hop, neighbour, at.block, projector, input);
    }

    const auto psi = input(typename F::View{in[neighbour.vector]});
    const Link<F, rows> link(links, direction);
    if constexpr (rows < n) computed[projector] = link.computed_row();
    for_each<2>([&](auto spin) QL_LAMBDA {
      Colours<C> v = project_spin<projector, spin, C>(psi);
      if (permutation != nullptr) [[unlikely]] {
        permute_all(v, permutation->from);
        if (across) [[unlikely]] {
          QL_UNROLL for (int c = 0; c < n; ++c) v[c] = beyond[spin * n + c];
        }
      }
      for_each<n>([&](auto c) QL_LAMBDA {
        add_projected<projector, spin * n + c>(sum, link.template times<false>(v, c),
                                               [&](int k, C total) QL_LAMBDA { sum[k] = total; });
      });
    });
  });
  return sum;
}

/// Stores a spinor times a scale.
template <class F, class C, class Scale>
inline QL_INLINE void put_scaled(void* slot, Spinor<C> spinor, const Scale& scale) {
  QL_UNROLL for (C& component : spinor.at) component = scaled(scale, component);
  Slots<F>::write(slot, 0, spinor);
}

template <class F>
inline QL_INLINE auto* slot_of(const abi::WilsonDslash& hop, std::int64_t slot, int block) {
  return Slots<F>::address(hop.accumulators, slot * hop.blocks + block);
}

inline QL_INLINE abi::Partial partial_of(const abi::WilsonDslash& hop, std::int64_t step) {
  return hop.partials != nullptr ? hop.partials[step] : abi::Partial{-1, all_directions};
}

/// Prefetches for one step during the legs of the one before. It does nothing until it is started.
template <class F, int rows>
class HopLookahead {
 public:
  QL_INLINE void start(const abi::WilsonDslash& hop, Position at, const Operands& operands) {
    const abi::Partial partial = partial_of(hop, at.step);
    prefetch_legs(hop, at.step);
    coefficients_.start(SiteLinks<F, rows>::address(hop.links, at.vector(hop)), hop.hints);
    coefficients_.add_clover(0, hop, at.vector(hop));
    spinors_.clear();
    spinors_.add_neighbours(hop, at);
    spinors_.add(operands, at.index(hop));
    if (partial.accumulator >= 0) spinors_.add_slot(slot_of<F>(hop, partial.accumulator, at.block));
  }

  QL_INLINE void operator()(int share, bool with_links = true) const {
    coefficients_.prefetch_share(share, with_links);
    spinors_.prefetch_share(share);
  }

 private:
  WantedCoefficients<F, SiteLinks<F, rows>::bytes, 1> coefficients_;
  WantedSpinors<F> spinors_;
};

/// One step of a target with few registers.
template <class F, int rows, class Between>
inline QL_INLINE void hop_in_pairs(const abi::WilsonDslash& hop, Position at, bool bare,
                                   const Between& between) {
  alignas(64) typename F::C::Real sum[Slots<F>::words];
  LoneLegs<F, rows> neighbours;
  neighbours.start(hop, at.step);
  neighbours.start_block(hop, at.block, AsStored{});
  sum_in_pairs<Turns::unrolled>(sum, neighbours, at.block, AsStored{}, between);
  if constexpr (F::is_floating)
    if (bare)
      return F::write(Spinors<F>::address(hop.out, at.index(hop)), Slots<F>::read(sum, 0),
                      hop.hints.stream_stores);
  finish_block<F>(hop, at.vector(hop), at.block, sum);
}

template <class F, int rows>
void hop_sweep(const abi::WilsonDslash& hop, abi::Range steps) {
  using C = typename F::C;
  using Links = SiteLinks<F, rows>;
  const Operands operands = operands_of(hop);
  // With nothing to add, the sum goes from the registers straight to its field.
  const bool bare = is_one(hop.on_dslash) && hop.x == nullptr && hop.then == nullptr && hop.partials == nullptr;
  HopLookahead<F, rows> ahead;
  for (Position at = Position::first(hop, steps.begin); at.step < steps.end; at = at.next(hop)) {
    if (hop.hints.prefetch) ahead.start(hop, at.next(hop), operands);

    if constexpr (FewRegisters<C>) {
      // A seam has few legs left, and only `gather` can skip the others.
      if (hop.partials == nullptr) {
        hop_in_pairs<F, rows>(hop, at, bare, ahead);
        continue;
      }
    }
    const std::int64_t vector = at.vector(hop);
    const abi::Partial partial = partial_of(hop, at.step);
    const auto links = Links::view(hop.links, vector);
    ComputedRows<C> unused;
    const Spinor<C> neighbours = gather<F, rows>(hop, at, partial.remaining, links, unused, ahead);
    if constexpr (F::is_floating) {
      if (bare) {
        F::write(Spinors<F>::address(hop.out, at.index(hop)), neighbours, hop.hints.stream_stores);
        continue;
      }
    }
    alignas(64) typename C::Real sum[Slots<F>::words];
    put_scaled<F>(sum, neighbours, links.scale());
    if (partial.accumulator >= 0) [[unlikely]] {
      Spinor<C> total = Slots<F>::read(slot_of<F>(hop, partial.accumulator, at.block), 0);
      QL_UNROLL for (int k = 0; k < abi::spinor_size; ++k) total[k] = total[k] + Slots<F>::view(sum, 0)[k];
      Slots<F>::write(sum, 0, total);
    }
    finish_block<F>(hop, vector, at.block, sum);
  }
  if (hop.hints.stream_stores) C::end_streaming();
}

template <class F>
QL_DEVICE void wilson_pack(const abi::Pack& args, abi::Range records) {
  pack_face<F, abi::half_spinor_size>(args, records, [&](std::int64_t block) QL_LAMBDA {
    return project<typename F::C>(args.projector, Spinors<F>::view(args.field, block));
  });
}

}  // namespace
}  // namespace ql::kernels
