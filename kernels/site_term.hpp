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

/// term psi, in one chirality.
template <class C>
inline QL_INLINE HalfSpinor<C> apply_site_term(const abi::SiteTerm& term, std::int64_t vector, int chirality,
                                               const HalfSpinor<C>& psi) {
  HalfSpinor<C> result;
  if (term.clover == nullptr) {
    QL_UNROLL for (int k = 0; k < abi::half_spinor_size; ++k) result[k] =
        real_mul(C::splat(term.diagonal), psi[k]);
    return result;
  }
  const auto* const block = CloverBlocks<C>::address(term.clover, 2 * vector + chirality);
  const C factor = C::splat(term.factor);
  const C diagonal = C::splat(term.diagonal);
  // A new view for each row makes the compiler load an entry again for its second use, rather than spill it.
  QL_UNROLL for (int row = 0; row < abi::half_spinor_size; ++row) result[row] =
      real_madd(factor, block_row<C>(CloverBlocks<C>::view(block, 0), row, psi), real_mul(diagonal, psi[row]));
  return result;
}

template <class C>
void wilson_site(const abi::WilsonSite& args, abi::Range vectors) {
  std::int64_t half = 2 * vectors.begin * args.blocks;
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
    for (int i = 0; i < 2 * args.blocks; ++i, ++half)
      HalfSpinors<C>::write(args.out, half,
                            apply_site_term(args.term, vector, i % 2, HalfSpinors<C>::read(args.in, half)));
}

}  // namespace
}  // namespace ql::kernels
