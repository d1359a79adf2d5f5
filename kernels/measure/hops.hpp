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

/// The numbers of a block that are computed together. With 32 registers, each entry of a link serves two spins.
template <class C, int n>
constexpr int hop_part = (n == abi::colours || FewRegisters<C> || abi::colours > 3 ? 1 : 2) * abi::colours;

/// Computes one block of n numbers, and calls fetch() before each hop of each part.
template <class F, int n, class Fetch>
inline QL_INLINE void hop_block(const abi::CovariantHops& args, std::int64_t step, int block,
                                const Fetch& fetch) {
  using C = typename F::C;
  constexpr int colours = abi::colours;
  constexpr int part = hop_part<C, n>;
  using Parts = Blocks<F, part, Blocks<F, n>::width>;
  const abi::Stencil& stencil = args.stencil;
  const int hops = stencil.table.neighbours_per_step;
  const std::int64_t vector = stencil.table.vectors[step];
  const Neighbours<F, n> neighbours(stencil.table, stencil.in, stencil.blocks, step);
  QL_CPU_NO_UNROLL for (int first = 0; first < n; first += part) {
    auto sum = zeros<C, part>();
    for (int hop = 0; hop < hops; ++hop) {
      fetch();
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

/// Prefetches what the next step is the first to touch: its links, its output, and its furthest forward
/// neighbour.
template <class F, int n>
class HopPrefetcher {
 public:
  QL_INLINE HopPrefetcher(const abi::CovariantHops& args, std::int64_t step) {
    const abi::StencilTable& table = args.stencil.table;
    const int hops = table.neighbours_per_step;
    const std::int64_t blocks = args.blocks.end - args.blocks.begin;
    const std::size_t shares = blocks * hops * (n / hop_part<typename F::C, n>);
    const auto of_vector = [&](const void* field, std::int64_t vector) QL_LAMBDA {
      return Trickle(Blocks<F, n>::address(field, vector * args.stencil.blocks + args.blocks.begin),
                     blocks * Blocks<F, n>::bytes, shares);
    };
    using Links = Matrices<typename F::C>;
    links_ = {Links::address(args.links, std::int64_t{table.vectors[step]} * hops), hops * Links::bytes,
              shares};
    out_ = of_vector(args.output.out, table.vectors[step]);
    ahead_ = of_vector(args.stencil.in, table.neighbours[step * hops + (hops - 1) / 2 * 2].vector);
  }

  QL_INLINE void fetch() {
    links_.fetch();
    out_.fetch();
    ahead_.fetch();
  }

 private:
  Trickle links_, out_, ahead_;
};

template <class F, int n>
void hop_sweep(const abi::CovariantHops& args, abi::Range items) {
  const abi::Stencil& stencil = args.stencil;
  for (std::int64_t item = items.begin; item < items.end; ++item) {
    const std::int64_t step = step_of(args, item);
    const std::int64_t vector = stencil.table.vectors[step];
    HopPrefetcher<F, n> coming(args, step_of(args, item + 1 < items.end ? item + 1 : item));
    for (auto block = static_cast<int>(args.blocks.begin); block < args.blocks.end; ++block) {
      hop_block<F, n>(args, step, block, [&]() QL_LAMBDA { coming.fetch(); });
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
