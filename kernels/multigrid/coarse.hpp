// The coarse stencil of multigrid. Lanes run down a column, so any coarse lattice and any number of sources
// fill them.
#pragma once

#include "kernels/abi/matrices.hpp"
#include "kernels/simd/prefetch.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// out += matrix in, for `width` sources. Meanwhile the matrix `ahead` is prefetched.
template <class C, int width, class Real = typename C::Real>
QL_CPU_NOINLINE void add_coarse_direction(const abi::CoarseProduct& args, Real* out, const Real* matrix,
                                          const Real* in, const Real* ahead) {
  constexpr std::ptrdiff_t words = Vectors<C>::words;
  const std::ptrdiff_t column = args.height * words;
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

/// out += matrix in, for all the sources from `first` on. They are taken as many at a time as the registers
/// hold.
template <class C, int width, class Real = typename C::Real>
inline QL_INLINE void add_coarse_direction(const abi::CoarseProduct& args, Real* out, const Real* matrix,
                                           const Real* in, const Real* ahead, int first) {
  const std::ptrdiff_t column = args.height * Vectors<C>::words;
  for (; first + width <= args.sources; first += width)
    add_coarse_direction<C, width>(args, out + first * column, matrix, in + first * column, ahead);
  if constexpr (width > 1)
    add_coarse_direction<C, width == 6 ? 4 : width / 2>(args, out, matrix, in, ahead, first);
}

template <class C>
void coarse_product(const abi::CoarseProduct& args, abi::Range steps) {
  const abi::StencilTable& table = args.table;
  const std::int64_t site_size = std::int64_t{args.sources} * args.height;
  const auto matrix_of = [&](std::int64_t step, int offset) QL_LAMBDA {
    return Vectors<C>::address(
        args.matrices, (std::int64_t{table.vectors[step]} * args.offsets + offset) * args.rows * args.height);
  };
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    auto* const out = Vectors<C>::address(args.out, table.vectors[step] * site_size);
    for (std::int64_t i = 0; i < site_size && !args.adds; ++i) store(out + i * Vectors<C>::words, C::splat(0));
    for (int offset = 0; offset < args.offsets; ++offset) {
      const abi::Neighbour& neighbour = table.neighbours[step * table.neighbours_per_step + offset];
      const bool remote = neighbour.permutation != 0 && table.permutations[neighbour.permutation].owners > 0;
      add_coarse_direction<C, Vectors<C>::bytes >= 128 ? 12 : 6>(
          args, out, matrix_of(step, offset),
          remote ? Vectors<C>::address(table.halo, table.halo_sites[neighbour.halo] * site_size)
                 : Vectors<C>::address(args.in, neighbour.vector * site_size),
          offset + 1 < args.offsets ? matrix_of(step, offset + 1) : matrix_of(step + 1, 0), 0);
    }
  }
}

template <class C>
void pack_coarse(const abi::Pack& args, abi::Range records) {
  for (std::int64_t i = records.begin; i < records.end; ++i)
    __builtin_memcpy(
        Vectors<C>::address(args.message, std::int64_t{args.records[i].sites_before} * args.blocks),
        Vectors<C>::address(args.field, std::int64_t{args.records[i].vector} * args.blocks),
        args.blocks * Vectors<C>::bytes);
}

}  // namespace
}  // namespace ql::kernels
