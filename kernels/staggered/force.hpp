// The derivative of the staggered hopping term by its links.
#pragma once

#include "kernels/abi/fattening.hpp"
#include "kernels/gauge/links.hpp"
#include "kernels/stencil/neighbours.hpp"

namespace ql::kernels {
namespace {

template <class C>
QL_DEVICE void add_outer_products(const abi::OuterProducts& args, abi::Range steps) {
  constexpr int n = abi::colours;
  constexpr int axes = abi::directions / 2;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    const std::int64_t vector = args.table.vectors[step];
    const Neighbours<Floating<C>, n> neighbours(args.table, args.far, args.blocks, step);
    for (int i = 0; i < args.target_count * axes; ++i) {
      const abi::OuterProducts::Target& target = args.targets[i / axes];
      const int mu = i % axes;
      prefetch<Reuse::soon, Matrices<C>::bytes>(
          Matrices<C>::address(target.out, std::int64_t{args.table.vectors[step + 1]} * axes + mu));
      Colours<C> far[abi::OuterProducts::most_blocks];
      for (int block = 0; block < args.blocks; ++block) {
        far[block] = neighbours.get(target.first_neighbour + 2 * mu, block);
        QL_UNROLL for (C& entry : far[block].at) entry =
            real_mul(C::splat(target.weight * args.weights[block]), entry);
      }
      // One row at a time stays in the registers.
      QL_CPU_NO_UNROLL for (int row = 0; row < n; ++row) {
        const std::int64_t index = (vector * axes + mu) * n + row;
        Colours<C> sum = Spins<C>::read(target.out, index);
        for (int block = 0; block < args.blocks; ++block) {
          const C near = Spins<C>::view(args.near, vector * args.blocks + block)[row];
          QL_UNROLL for (int c = 0; c < n; ++c) sum[c] = conj_madd(far[block][c], near, sum[c]);
        }
        Spins<C>::write(target.out, index, sum);
      }
    }
  }
}

}  // namespace
}  // namespace ql::kernels
