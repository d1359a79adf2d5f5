// The site term of Wilson fermions: a multiple of one, plus a packed clover term or its inverse.
#pragma once

#include "kernels/abi.hpp"
#include "kernels/storage.hpp"

namespace ql::kernels {
namespace {

/// Where entry (row, column) of the upper triangle lies in a packed clover block.
constexpr int packed_entry(int row, int column) {
  constexpr int n = abi::half_spinor_size;
  return n / 2 + row * (2 * n - row - 1) / 2 + column - row - 1;
}

/// One row of a packed Hermitian block, times a half spinor.
template <class C, class Block, class Psi>
inline QL_INLINE C block_row(const Block& block, int row, const Psi& psi) {
  const C diagonal_pair = block[row / 2];
  C sum = real_mul(row % 2 == 0 ? diagonal_pair : swap_parts(diagonal_pair), psi[row]);
  QL_UNROLL for (int column = 0; column < abi::half_spinor_size; ++column) {
    if (column < row) sum = conj_madd(block[packed_entry(column, row)], psi[column], sum);
    if (column > row) sum = madd(block[packed_entry(row, column)], psi[column], sum);
  }
  return sum;
}

/// Calls take(k, component k of term psi) for every k.
template <class C, class Psi, class Take>
inline QL_INLINE void apply_site_term(const abi::SiteTerm& term, std::int64_t vector, const Psi& psi,
                                      const Take& take) {
  const C diagonal = C::splat(term.diagonal);
  if (term.clover == nullptr) {
    QL_UNROLL for (int k = 0; k < abi::spinor_size; ++k) take(k, real_mul(diagonal, psi[k]));
    return;
  }
  const C factor = C::splat(term.factor);
  for (int chirality = 0; chirality < 2; ++chirality) {
    const auto block = CloverBlocks<C>::view(term.clover, 2 * vector + chirality);
    const int first = chirality * abi::half_spinor_size;
    HalfSpinor<C> half;
    QL_UNROLL for (int k = 0; k < abi::half_spinor_size; ++k) half[k] = psi[first + k];
    QL_UNROLL for (int row = 0; row < abi::half_spinor_size; ++row)
        take(first + row, real_madd(factor, block_row<C>(block, row, half), real_mul(diagonal, half[row])));
  }
}

template <class C>
void wilson_site(const abi::WilsonSite& args, abi::Range vectors) {
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
    for (std::int64_t block = vector * args.blocks; block < (vector + 1) * args.blocks; ++block) {
      Spinor<C> result;
      apply_site_term<C>(args.term, vector, Spinors<C>::view(args.in, block),
                         [&](int k, C value) QL_INLINE { result[k] = value; });
      Spinors<C>::write(args.out, block, result);
    }
}

}  // namespace
}  // namespace ql::kernels
