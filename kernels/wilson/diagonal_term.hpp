// The diagonal term of Wilson fermions: a multiple of one, a twisted mass, and a packed clover term; or their
// inverse.
#pragma once

#include "kernels/abi/wilson.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// Where entry (row, column) of the upper triangle lies in a packed clover block.
constexpr int packed_entry(int row, int column) {
  constexpr int n = abi::half_spinor_size;
  return n / 2 + row * (2 * n - row - 1) / 2 + column - row - 1;
}

/// A packed Hermitian block times psi. Each entry is loaded once, for both of its places.
template <class C, class Clover, class Half>
inline QL_INLINE HalfSpinor<C> block_times(const Clover& clover, int chirality, const Half& psi) {
  constexpr int n = abi::half_spinor_size;
  const auto block = clover.unscaled(chirality * abi::clover_block_size);
  HalfSpinor<C> sum;
  QL_UNROLL for (int row = 0; row < n; row += 2) {
    const C diagonal_pair = block[row / 2];
    sum[row] = real_mul(diagonal_pair, psi[row]);
    sum[row + 1] = real_mul(swap_parts(diagonal_pair), psi[row + 1]);
  }
  // The entries are taken diagonal by diagonal, so that neighbouring multiply-adds belong to different sums.
  QL_UNROLL for (int offset = 1; offset < n; ++offset) {
    QL_UNROLL for (int row = 0; row + offset < n; ++row) {
      const C entry = block[packed_entry(row, row + offset)];
      sum[row] = madd(entry, psi[row + offset], sum[row]);
      sum[row + offset] = conj_madd(entry, psi[row], sum[row + offset]);
    }
  }
  return sum;
}

/// The same product for a target with few registers. The sums take most of the registers, so psi is loaded one
/// number at a time.
template <FewRegisters C, class Clover, class Half>
inline QL_INLINE HalfSpinor<C> block_times(const Clover& clover, int chirality, const Half& psi) {
  constexpr int n = abi::half_spinor_size;
  HalfSpinor<C> sum;
  QL_UNROLL for (int column = 0; column < n; ++column) {
    // An address for each column makes GCC load an entry again, and not keep it on the stack.
    const auto block = clover.unscaled(chirality * abi::clover_block_size);
    const C v = held(psi[column]);
    QL_UNROLL for (int row = 0; row < n; ++row) {
      if (row == column) {
        const C diagonal = row % 2 == 0 ? block[row / 2] : swap_parts(block[row / 2]);
        sum[row] = column == 0 ? real_mul(diagonal, v) : real_madd(diagonal, v, sum[row]);
      } else if (row < column) {
        sum[row] = madd(held(block[packed_entry(row, column)]), v, sum[row]);
      } else {
        const C entry = held(block[packed_entry(column, row)]);
        sum[row] = column == 0 ? conj_mul(entry, v) : conj_madd(entry, v, sum[row]);
      }
    }
  }
  return sum;
}

inline QL_INLINE bool is_one(const abi::DiagonalTerm& term) {
  return term.clover == nullptr && term.diagonal == 1 && term.twisted_mass == 0;
}

/// (diagonal + factor * clover) psi, in one chirality.
template <class F, class Half, class C = typename F::C>
inline QL_INLINE HalfSpinor<C> apply_hermitian_term(const abi::DiagonalTerm& term, std::int64_t vector,
                                                    int chirality, const Half& psi) {
  constexpr int n = abi::half_spinor_size;
  HalfSpinor<C> result;
  if (term.clover == nullptr) {
    QL_UNROLL for (int k = 0; k < n; ++k) result[k] = real_mul(C::splat(term.diagonal), psi[k]);
    return result;
  }
  const auto clover = Clovers<F>::view(term.clover, vector);
  result = block_times<C>(clover, chirality, psi);
  const C factor = scaled(clover.scale(), C::splat(term.factor));
  QL_UNROLL for (int k = 0; k < n; ++k) result[k] = real_mul(factor, result[k]);
  if (term.diagonal != 0) {
    QL_UNROLL for (int k = 0; k < n; ++k) result[k] = real_madd(C::splat(term.diagonal), psi[k], result[k]);
  }
  return result;
}

/// term psi, in one chirality. Callers are compiled with and without the twisted mass: a branch here would make
/// every clover term pass through memory.
template <class F, bool twisted, class Half, class C = typename F::C>
inline QL_INLINE HalfSpinor<C> apply_diagonal_term(const abi::DiagonalTerm& term, std::int64_t vector,
                                                   int chirality, const Half& psi) {
  HalfSpinor<C> result = apply_hermitian_term<F>(term, vector, chirality, psi);
  if constexpr (twisted) {
    const double twisted_mass = chirality == 0 ? term.twisted_mass : -term.twisted_mass;
    const abi::DiagonalTerm rest{
        term.twisted_clover, twisted_mass, term.twisted_clover == nullptr ? twisted_mass : 0, 0, nullptr, 0};
    const HalfSpinor<C> imaginary = apply_hermitian_term<F>(rest, vector, chirality, psi);
    QL_UNROLL for (int k = 0; k < abi::half_spinor_size; ++k) result[k] = plus_i(result[k], imaginary[k]);
  }
  return result;
}

template <class F, bool twisted>
inline QL_INLINE void diagonal_term_at(const abi::WilsonDiagonal& args, std::int64_t vector, int which) {
  const std::int64_t block = vector * args.blocks + which;
  write_by_chirality<F>(args.out, block, false, [&](int chirality) QL_LAMBDA {
    return apply_diagonal_term<F, twisted>(args.term, vector, chirality,
                                           Chirality<F>(args.in, block, chirality));
  });
}

template <class F, bool twisted>
void diagonal_sweep(const abi::WilsonDiagonal& args, abi::Range vectors) {
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
    for (int block = 0; block < args.blocks; ++block) diagonal_term_at<F, twisted>(args, vector, block);
}

template <class F>
void wilson_diagonal(const abi::WilsonDiagonal& args, abi::Range vectors) {
  (args.term.twisted_mass != 0 ? diagonal_sweep<F, true> : diagonal_sweep<F, false>)(args, vectors);
}

}  // namespace
}  // namespace ql::kernels
