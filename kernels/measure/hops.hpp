// Covariant hops that leave the spin alone: the shift, the Laplacian, and a step of smearing.
#pragma once

#include "kernels/blas/fused_blas.hpp"
#include "kernels/measure/slice.hpp"
#include "kernels/simd/prefetch.hpp"
#include "kernels/stencil/neighbours.hpp"

namespace ql::kernels {
namespace {

inline QL_INLINE std::int64_t step_of(const abi::CovariantHops& args, std::int64_t item) {
  return args.slice.items != nullptr ? args.slice.items[item] : item;
}

/// Computes one block of n numbers, and calls fetch(hop, first, bytes) before it reads a neighbour's part. With
/// 32 registers, each entry of a link that is loaded serves two spins.
template <class F, int n, class Fetch>
inline QL_INLINE void hop_block(const abi::CovariantHops& args, std::int64_t step, int block,
                                const Fetch& fetch) {
  using C = typename F::C;
  constexpr int colours = abi::colours;
  constexpr int spins = n == colours || FewRegisters<C> || colours > 3 ? 1 : 2;
  constexpr int part = spins * colours;
  using Parts = Blocks<F, part, Blocks<F, n>::width>;
  const abi::Stencil& stencil = args.stencil;
  const int hops = stencil.table.neighbours_per_step;
  const std::int64_t vector = stencil.table.vectors[step];
  const Neighbours<F, n> neighbours(stencil.table, stencil.in, stencil.blocks, step);
  QL_CPU_NO_UNROLL for (int first = 0; first < n; first += part) {
    auto sum = zeros<C, part>();
    for (int hop = 0; hop < hops; ++hop) {
      fetch(hop, Parts::bytes * (first / part), Index<Parts::bytes>{});
      const auto psi = neighbours.get(
          hop, block, first, [&](typename F::View view) QL_LAMBDA { return numbers_of<part>(view, first); });
      const auto link = Matrices<C>::view(args.links, vector * hops + hop);
      QL_UNROLL for (int from = 0; from < colours; ++from) QL_UNROLL for (int to = 0; to < colours; ++to) {
        const C entry = held(link[to * colours + from]);
        QL_UNROLL for (int k = 0; k < part; k += colours) sum[k + to] = madd(entry, psi[k + from], sum[k + to]);
      }
    }
    const std::int64_t place = ((vector * stencil.blocks + block) * n + first) / part;
    const auto own = Parts::read(stencil.in, place);
    QL_UNROLL for (int k = 0; k < part; ++k) sum[k] =
        real_madd(C::splat(args.on_hops), sum[k], real_mul(C::splat(args.on_in), own[k]));
    if (args.slice.shares_vectors) [[unlikely]] {
      const abi::LaneMask lanes = lanes_on(args.slice, vector);
      QL_UNROLL for (int k = 0; k < part; ++k) sum[k] = select(lanes, sum[k], own[k]);
    }
    Parts::write(args.output.out, place, sum);
  }
}

template <class F, int n>
void hop_sweep(const abi::CovariantHops& args, abi::Range items) {
  const abi::Stencil& stencil = args.stencil;
  for (std::int64_t item = items.begin; item < items.end; ++item) {
    const std::int64_t step = step_of(args, item);
    const std::int64_t vector = stencil.table.vectors[step];
    for (int block = 0; block < stencil.blocks; ++block) {
      hop_block<F, n>(args, step, block, [](int, std::size_t, auto) QL_LAMBDA {});
      if (args.output.then != nullptr)
        run_on_block<F, n>(*args.output.then, vector, block / args.output.then->ls,
                           vector * stencil.blocks + block);
    }
  }
}

template <class F>
void covariant_hops(const abi::CovariantHops& args, abi::Range items) {
  (args.components == abi::colours ? hop_sweep<F, abi::colours> : hop_sweep<F, abi::spinor_size>)(args, items);
}

}  // namespace
}  // namespace ql::kernels
