// The coarse stencil of multigrid. Lanes run down a column, so any coarse lattice and any number of sources
// fill them.
#pragma once

#include "kernels/abi/matrices.hpp"
#include "kernels/simd/prefetch.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// out += matrix in, for `width` sources. Meanwhile the matrix that follows is prefetched.
template <class C, int width, class Real = typename C::Real>
QL_CPU_NOINLINE void add_coarse_direction(const abi::CoarseProduct& args, Real* out, const Real* matrix,
                                          const Real* in) {
  constexpr std::ptrdiff_t words = Vectors<C>::words;
  const std::ptrdiff_t column = args.height * words;
  const Real* ahead = matrix + args.rows * column;
  for (int line = 0; line < args.height; ++line, out += words) {
    Values<C, width> sums;
    QL_UNROLL for (int j = 0; j < width; ++j) sums[j] = C::load(out + j * column);
    const Real* entries = matrix + line * words;
    QL_CPU_NO_UNROLL for (unsigned k = 0; k < static_cast<unsigned>(args.rows);
                          ++k, entries += column, ahead += words) {
      prefetch<Reuse::soon, Vectors<C>::bytes>(ahead);
      const C entry = held(C::load(entries));
      const Real* number = in + k / C::lanes * words + position<C>(k % C::lanes, 0);
      QL_UNROLL for (int j = 0; j < width; ++j, number = opaque(number + column)) sums[j] =
          madd(held(C::splat(number[0], number[position<C>(0, 1)])), entry, sums[j]);
    }
    QL_UNROLL for (int j = 0; j < width; ++j) store(out + j * column, sums[j]);
  }
}

/// The same for the sources from `first` on, as many at a time as the registers hold.
template <class C, int width, class Real = typename C::Real>
inline QL_INLINE void add_coarse_direction(const abi::CoarseProduct& args, Real* out, const Real* matrix,
                                           const Real* in, int first) {
  const std::ptrdiff_t column = args.height * Vectors<C>::words;
  for (; first + width <= args.sources; first += width)
    add_coarse_direction<C, width>(args, out + first * column, matrix, in + first * column);
  if constexpr (width > 1) add_coarse_direction<C, width == 6 ? 4 : width / 2>(args, out, matrix, in, first);
}

template <class C>
void coarse_product(const abi::CoarseProduct& args, abi::Range steps) {
  const std::int64_t site_size = std::int64_t{args.sources} * args.height;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    const std::int64_t site = args.sites[step];
    auto* const out = Vectors<C>::address(args.out, site * site_size);
    for (std::int64_t i = 0; i < site_size && !args.adds; ++i) store(out + i * Vectors<C>::words, C::splat(0));
    for (int direction = 0; direction < args.directions; ++direction) {
      const std::int32_t from = args.neighbours[step * args.directions + direction];
      add_coarse_direction<C, Vectors<C>::bytes >= 128 ? 12 : 6>(
          args, out,
          Vectors<C>::address(args.matrices, (site * args.directions + direction) * args.rows * args.height),
          from >= 0 ? Vectors<C>::address(args.in, from * site_size)
                    : Vectors<C>::address(args.halo, ~from * site_size),
          0);
    }
  }
}

}  // namespace
}  // namespace ql::kernels
