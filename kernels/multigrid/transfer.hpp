// Multigrid's restriction and prolongation: a matrix product over the sources, for each piece of each vector.
#pragma once

#include "kernels/multigrid/matrices.hpp"
#include "kernels/simd/prefetch.hpp"

namespace ql::kernels {
namespace {

/// The matrices for one piece of one vector. They cover all sources and all basis vectors.
template <class C>
struct TransferPiece {
  using Real = typename C::Real;

  QL_INLINE TransferPiece(const abi::Transfer& args, std::int64_t step, int piece) {
    const int size = args.pieces * args.piece_size;
    const std::int64_t start = std::int64_t{args.vectors[step]} * size;
    field = strided<C>(args.field, start * args.sources + piece * args.piece_size, size, 1);
    basis = strided<C>(args.basis, start * args.basis_vectors + piece * args.piece_size, size, 1);
    weights =
        strided<C>(args.weights, piece % args.chiralities * args.basis_vectors * args.sources, args.sources, 1);
  }

  Strided<Real> field;        ///< [source][number]
  Strided<const Real> basis;  ///< [basis vector][number]
  Strided<Real> weights;      ///< [basis vector][source]
};

template <class Real>
inline QL_INLINE Strided<const Real> transposed(const Strided<Real>& matrix) {
  return {matrix.first, matrix.column_step, matrix.row_step};
}

/// Runs product_of(piece) for each piece. A piece has more rows than the hardware prefetcher can follow, so the
/// rows of the next piece are prefetched between the tiles.
template <class C, class ProductOf>
inline QL_INLINE void for_each_piece(const abi::Transfer& args, abi::Range steps, const ProductOf& product_of) {
  const int rows = args.basis_vectors + args.sources;
  for (std::int64_t step = steps.begin; step < steps.end; ++step)
    for (int piece = 0; piece < args.pieces; ++piece) {
      const TransferPiece<C> next(args, step + (piece + 1) / args.pieces, (piece + 1) % args.pieces);
      const auto product = product_of(TransferPiece<C>(args, step, piece));
      const int share = (rows * args.piece_size - 1) / product.tiles() + 1;
      int row = 0;
      int number = 0;
      product.run([&]() QL_LAMBDA {
        for (int i = 0; i < share && row < rows; ++i) {
          prefetch<Reuse::soon, Vectors<C>::bytes>(row < args.sources ? next.field(row, number)
                                                                      : next.basis(row - args.sources, number));
          if (++number < args.piece_size) continue;
          number = 0;
          ++row;
        }
      });
    }
}

template <class C>
void restrict_to_coarse(const abi::Transfer& args, abi::Range steps) {
  const int weights = args.adds ? 0 : args.chiralities * args.basis_vectors * args.sources;
  for (int i = 0; i < weights; ++i) store(Vectors<C>::address(args.weights, i), C::splat(0));
  for_each_piece<C>(args, steps, [&](const TransferPiece<C>& at) QL_LAMBDA {
    return LaneProduct<C, Left::conjugate>{
        at.weights, at.basis, transposed(at.field), args.basis_vectors, args.sources, args.piece_size, true};
  });
}

template <class C>
void prolong(const abi::Transfer& args, abi::Range steps) {
  for_each_piece<C>(args, steps, [&](const TransferPiece<C>& at) QL_LAMBDA {
    return LaneProduct<C, Left::plain>{at.field,        transposed(at.weights), at.basis, args.sources,
                                       args.piece_size, args.basis_vectors,     args.adds};
  });
}

}  // namespace
}  // namespace ql::kernels
