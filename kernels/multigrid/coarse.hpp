// The coarse stencil of multigrid. Lanes run down a column, so any coarse lattice and any number of sources
// fill them.
#pragma once

#include "kernels/abi/matrices.hpp"
#include "kernels/simd/prefetch.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// One matrix of the stencil, with the site that it multiplies and the site to which the product is added.
template <class F>
struct CoarseTerm {
  using C = typename F::C;
  static constexpr std::ptrdiff_t words = Vectors<C>::words;
  /// The number of sums that the registers hold. The widest vectors come with twice as many registers.
  static constexpr int most_sums = Vectors<C>::bytes >= 128 ? 12 : 6;

  typename C::Real* out;
  typename F::View matrix;
  const typename C::Real* in;
  /// The next matrix, which is prefetched meanwhile.
  const typename F::Word* ahead;
  int rows, height;

  /// Takes the sources from `first` on, as many at a time as the registers hold.
  template <int width = most_sums>
  QL_INLINE void add_sources(int first, int sources) const {
    // With few sources, several lines of the result supply enough independent sums.
    constexpr int lines = 6 * width <= most_sums ? 6 : 3 * width <= most_sums ? 3 : 1;
    for (; first + width <= sources; first += width) add_lines<lines, width>(0, first);
    if constexpr (width > 1) add_sources<width == 6 ? 4 : width / 2>(first, sources);
  }

  template <int lines, int width>
  QL_INLINE void add_lines(int line, int source) const {
    for (; line + lines <= height; line += lines) add_tile<lines, width>(line, source);
    if constexpr (lines > 1) add_lines<lines / 2, width>(line, source);
  }

  template <int lines, int width>
  QL_CPU_NOINLINE void add_tile(int line, int source) const {
    constexpr std::ptrdiff_t entry_words = (F::words(1) - F::words(0)) * C::lanes;
    const std::ptrdiff_t column = height * words;
    Values<C, width> sums[lines];
    QL_UNROLL for (auto& of_line : sums) QL_UNROLL for (C& sum : of_line.at) sum = C::splat(0);
    auto entries = matrix.unscaled(line);
    const auto* coming = ahead + std::ptrdiff_t{line} * rows * entry_words;
    QL_CPU_NO_UNROLL for (unsigned k = 0; k < static_cast<unsigned>(rows);
                          ++k, entries.data += height * entry_words, coming += lines * entry_words) {
      prefetch<Reuse::soon, lines * entry_words * sizeof(typename F::Word)>(coming);
      const auto* const first = in + source * column + k / C::lanes * words + position<C>(k % C::lanes, 0);
      QL_UNROLL for (int i = 0; i < lines; ++i) {
        const C entry = held(entries[i]);
        // Only one source's number can stay in the registers from line to line.
        const auto* number = width > 1 ? opaque(first) : first;
        QL_UNROLL for (int j = 0; j < width; ++j, number = opaque(number + column)) sums[i][j] =
            madd(held(C::splat(number[0], number[position<C>(0, 1)])), entry, sums[i][j]);
      }
    }
    QL_UNROLL for (int i = 0; i < lines; ++i) QL_UNROLL for (int j = 0; j < width; ++j) {
      auto* const to = out + (source + j) * column + (line + i) * words;
      store(to, C::load(to) + scaled(matrix.scale(), sums[i][j]));
    }
  }
};

/// F is the format of the matrices.
template <class F>
inline QL_INLINE CoarseTerm<F> coarse_term(const abi::CoarseProduct& args, std::int64_t step, int offset) {
  using C = typename F::C;
  const abi::StencilTable& table = args.table;
  const std::int64_t site_size = std::int64_t{args.sources} * args.height;
  const auto matrix_of = [&](std::int64_t at, int which) QL_LAMBDA {
    return static_cast<const typename F::Word*>(args.matrices) +
           (std::int64_t{table.vectors[at]} * args.offsets + which) * F::words(args.rows * args.height) *
               C::lanes;
  };
  const abi::Neighbour& neighbour = table.neighbours[step * table.neighbours_per_step + offset];
  const bool remote = neighbour.permutation != 0 && table.permutations[neighbour.permutation].owners > 0;
  return {Vectors<C>::address(args.out, table.vectors[step] * site_size),
          {matrix_of(step, offset)},
          remote ? Vectors<C>::address(table.halo, table.halo_sites[neighbour.halo] * site_size)
                 : Vectors<C>::address(args.in, neighbour.vector * site_size),
          offset + 1 < args.offsets ? matrix_of(step, offset + 1) : matrix_of(step + 1, 0),
          args.rows,
          args.height};
}

template <class F>
void coarse_product(const abi::CoarseProduct& args, abi::Range steps) {
  using C = typename F::C;
  const std::int64_t site_size = std::int64_t{args.sources} * args.height;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    for (std::int64_t i = 0; i < site_size && !args.adds; ++i)
      store(Vectors<C>::address(args.out, args.table.vectors[step] * site_size + i), C::splat(0));
    for (int offset = 0; offset < args.offsets; ++offset)
      coarse_term<F>(args, step, offset).add_sources(0, args.sources);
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
