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

/// out = U half
template <int rows, class C, class Link>
inline QL_INLINE void multiply(HalfSpinor<C>& out, const Link& link, const HalfSpinor<C>& half) {
  constexpr int n = abi::colours;
  QL_UNROLL for (int row = 0; row < n; ++row) {
    // A row that is not stored is the conjugate of the cross product of the other two.
    const bool stored = row < rows;
    C sum[2];
    QL_UNROLL for (int c = 0; c < n; ++c) {
      const int a = (c + 1) % n;
      const int b = (c + 2) % n;
      const C u = stored ? link[row * n + c] : nmadd(link[b], link[n + a], link[a] * link[n + b]);
      QL_UNROLL for (int spin = 0; spin < 2; ++spin) {
        const C h = half[spin * n + c];
        if (c == 0) sum[spin] = stored ? u * h : conj_mul(u, h);
        if (c > 0) sum[spin] = stored ? madd(u, h, sum[spin]) : conj_madd(u, h, sum[spin]);
      }
    }
    out[row] = sum[0];
    out[n + row] = sum[1];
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
    QL_UNROLL for (int d = 0; d < abi::directions; ++d) spinors_.add_if(
        legs[d].cold, Spinors<C>::address(args.in, std::int64_t{legs[d].vector} * args.blocks + block));
    for (const void* field : operands)
      spinors_.add_if(true, Spinors<C>::address(field, vector * args.blocks + block));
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
QL_NOINLINE void finish_block(const abi::WilsonHop& args, std::int64_t vector, int which, const Legs<C>& legs) {
  const std::int64_t block = vector * args.blocks + which;
  // One chirality at a time fits in the registers.
  QL_NO_UNROLL for (int chirality = 0; chirality < 2; ++chirality) {
    HalfSpinor<C> sum = chirality == 0 ? upper_sum(*opaque(&legs)) : lower_sum(*opaque(&legs));
    if (args.on_hop.clover != nullptr || args.on_hop.diagonal != 1)
      sum = apply_site_term(args.on_hop, vector, chirality, sum);
    if (args.x != nullptr) {
      const auto local =
          apply_site_term(args.on_x, vector, chirality, HalfSpinors<C>::read(args.x, 2 * block + chirality));
      QL_UNROLL for (int k = 0; k < abi::half_spinor_size; ++k) sum[k] = sum[k] + local[k];
    }
    if (args.hints.stream_stores) {
      HalfSpinors<C>::write_streaming(args.out, 2 * block + chirality, sum);
    } else {
      HalfSpinors<C>::write(args.out, 2 * block + chirality, sum);
    }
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
      // The legs stay a loop. Unrolled, they are no faster, fill the instruction cache and take three times as
      // long to compile.
      Legs<C> halves;
      QL_NO_UNROLL for (int projector = 0; projector < abi::directions; ++projector) {
        next.prefetch_share(projector);
        // The adjoint pairs each projector with the opposite direction, at no cost.
        const int direction = projector ^ dagger;
        const abi::Leg& leg = legs[direction];
        auto half =
            project<C>(projector, Spinors<C>::view(args.in, std::int64_t{leg.vector} * args.blocks + block));
        if (leg.edge != 0) cross_edge(half, args.plan, leg, {block, args.blocks});
        multiply<rows>(halves[projector],
                       Links<C, rows>::view(args.links, vector * abi::directions + direction), half);
      }
      finish_block(args, vector, block, halves);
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
  pack_face<C, abi::half_spinor_size>(args, records, [&](std::int64_t block) QL_INLINE {
    return project<C>(args.projector, Spinors<C>::view(args.field, block));
  });
}

}  // namespace
}  // namespace ql::kernels
