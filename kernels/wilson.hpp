// The Wilson hop, with the site terms and the linear algebra that follow it fused into the same sweep.
#pragma once

#include "kernels/abi.hpp"
#include "kernels/algebra.hpp"
#include "kernels/neighbour.hpp"
#include "kernels/prefetch.hpp"
#include "kernels/site_term.hpp"
#include "kernels/spin.hpp"
#include "kernels/storage.hpp"

namespace ql::kernels {
namespace {

template <class C, int rows>
using Links = Blocks<C, rows * abi::colours>;

/// sum += (1 -+ gamma_mu) U psi, given the projected psi.
template <int projector, int rows, class C, class Link>
inline QL_INLINE void add_leg(Spinor<C>& sum, const Link& link, const HalfSpinor<C>& half) {
  constexpr int n = abi::colours;
  QL_UNROLL for (int row = 0; row < n; ++row) {
    // A row that is not stored is the conjugate of the cross product of the other two.
    const bool stored = row < rows;
    C upper[2];
    QL_UNROLL for (int c = 0; c < n; ++c) {
      const int a = (c + 1) % n;
      const int b = (c + 2) % n;
      const C u = stored ? link[row * n + c] : nmadd(link[b], link[n + a], link[a] * link[n + b]);
      QL_UNROLL for (int spin = 0; spin < 2; ++spin) {
        const C h = half[spin * n + c];
        if (c == 0) upper[spin] = stored ? u * h : conj_mul(u, h);
        if (c > 0) upper[spin] = stored ? madd(u, h, upper[spin]) : conj_madd(u, h, upper[spin]);
      }
    }
    accumulate<projector, 0>(sum, row, upper[0]);
    accumulate<projector, 1>(sum, row, upper[1]);
  }
}

/// What a hop prefetches during one block: the links of the next step, and the spinors of the next block.
template <class C, int rows>
class Lookahead {
 public:
  QL_INLINE Lookahead(const abi::WilsonHop& args, const Operands& operands, std::int64_t step, int block)
      : hints_(args.hints) {
    if (!hints_.prefetch) return;
    if (++block == args.blocks) {
      block = 0;
      ++step;
    }
    const std::int64_t vector = args.plan.vectors[step];
    const abi::Leg* const legs = args.plan.legs + step * abi::directions;
    links_ = Links<C, rows>::address(args.links, vector * abi::directions);
    QL_UNROLL for (int d = 0; d < abi::directions; ++d) if (legs[d].cold)
        spinors_.add(Spinors<C>::address(args.in, std::int64_t{legs[d].vector} * args.blocks + block));
    for (const void* field : operands) spinors_.add(Spinors<C>::address(field, vector * args.blocks + block));
    const void* const clover = args.on_hop.clover != nullptr ? args.on_hop.clover : args.on_x.clover;
    if (clover != nullptr) clover_ = CloverBlocks<C>::address(clover, 2 * vector);
  }

  QL_INLINE void prefetch_share(int leg) const {
    if (!hints_.prefetch) return;
    // Links and clover terms are read once per sweep; the non-temporal hint keeps them from evicting the
    // spinors, which are read eight times.
    if (hints_.stream_links) {
      prefetch_coefficients<Reuse::none>(leg);
    } else {
      prefetch_coefficients<Reuse::soon>(leg);
    }
    spinors_.template prefetch_share<Reuse::soon, abi::directions>(leg);
  }

 private:
  template <Reuse reuse>
  QL_INLINE void prefetch_coefficients(int leg) const {
    prefetch<reuse, abi::directions * Links<C, rows>::bytes, abi::directions>(links_, leg);
    if (clover_ != nullptr) prefetch<reuse, 2 * CloverBlocks<C>::bytes, abi::directions>(clover_, leg);
  }

  abi::CacheHints hints_;
  const void* links_ = nullptr;
  const void* clover_ = nullptr;
  Wanted<Spinors<C>::bytes, abi::directions + Operands::capacity> spinors_;
};

/// Everything that follows the eight legs. One copy serves every link format.
template <class C>
QL_NOINLINE void finish_block(const abi::WilsonHop& args, std::int64_t vector, int which, Spinor<C>& sum) {
  const std::int64_t block = vector * args.blocks + which;
  if (args.on_hop.clover != nullptr || args.on_hop.diagonal != 1)
    apply_site_term<C>(args.on_hop, vector, sum, [&](int k, C value) QL_INLINE { sum[k] = value; });
  if (args.x != nullptr)
    apply_site_term<C>(args.on_x, vector, Spinors<C>::view(args.x, block),
                       [&](int k, C value) QL_INLINE { sum[k] = sum[k] + value; });
  if (args.hints.stream_stores) {
    Spinors<C>::write_streaming(args.out, block, sum);
  } else {
    Spinors<C>::write(args.out, block, sum);
  }
  if (args.then != nullptr) run_on_block<C>(*args.then, vector, which / args.then->depth, block);
}

template <class C, int rows>
void hop_sweep(const abi::WilsonHop& args, abi::Range steps) {
  Operands operands;
  operands.add(args.x);
  if (!args.hints.stream_stores) operands.add(args.out);
  if (args.then != nullptr) operands.add(*args.then);

  const int dagger = args.dagger ? 1 : 0;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    const std::int64_t vector = args.plan.vectors[step];
    const abi::Leg* const legs = args.plan.legs + step * abi::directions;
    for (int block = 0; block < args.blocks; ++block) {
      const Lookahead<C, rows> next(args, operands, step, block);
      Spinor<C> sum;
      QL_UNROLL for (C& component : sum.at) component = C::splat(0);
      for_each<abi::directions>([&](auto projector) QL_INLINE {
        next.prefetch_share(projector);
        // The adjoint pairs each projector with the opposite direction, at no cost.
        const int direction = projector ^ dagger;
        const abi::Leg& leg = legs[direction];
        auto half =
            project<projector, C>(Spinors<C>::view(args.in, std::int64_t{leg.vector} * args.blocks + block));
        if (leg.edge != 0) cross_edge(half, args.plan, leg, {block, args.blocks});
        add_leg<projector, rows>(sum, Links<C, rows>::view(args.links, vector * abi::directions + direction),
                                 half);
      });
      finish_block(args, vector, block, sum);
    }
  }
  if (args.hints.stream_stores) C::end_streaming();
}

template <class C>
void wilson_hop(const abi::WilsonHop& args, abi::Range steps) {
  if (args.link_rows == abi::colours) {
    hop_sweep<C, abi::colours>(args, steps);
  } else {
    hop_sweep<C, 2>(args, steps);
  }
}

template <class C>
void wilson_pack(const abi::Pack& args, abi::Range records) {
  for_each<abi::directions>([&](auto projector) {
    if (projector != args.projector) return;
    pack_face<C, abi::half_spinor_size>(args, records, [&](std::int64_t block) QL_INLINE {
      return project<projector, C>(Spinors<C>::view(args.field, block));
    });
  });
}

}  // namespace
}  // namespace ql::kernels
