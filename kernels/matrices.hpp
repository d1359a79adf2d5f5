// Products of dense matrices, one in each lane.
#pragma once

#include "kernels/abi/matrices.hpp"
#include "kernels/storage.hpp"

namespace ql::kernels {
namespace {

/// The entries of a product that are summed in registers together, from this row and column on.
template <class C, int height, int width>
inline QL_INLINE void multiply_tile(const abi::MatrixProduct& args, std::int64_t vector, int row, int column) {
  Values<C, width> sums[height];
  QL_UNROLL for (auto& line : sums) QL_UNROLL for (C& sum : line.at) sum = C::splat(0);
  const auto left = Vectors<C>::view(args.left, (vector * args.rows + row) * args.inner);
  QL_NO_UNROLL for (int k = 0; k < args.inner; ++k) {
    const auto right = Vectors<C>::view(args.right, (vector * args.inner + k) * args.columns + column);
    Values<C, width> line;
    QL_UNROLL for (int j = 0; j < width; ++j) line[j] = held(right[j]);
    QL_UNROLL for (int i = 0; i < height; ++i) {
      const C entry = held(left[i * args.inner + k]);
      QL_UNROLL for (int j = 0; j < width; ++j) sums[i][j] = madd(entry, line[j], sums[i][j]);
    }
  }
  QL_UNROLL for (int i = 0; i < height; ++i) Floating<C>::write(
      Vectors<C>::address(args.out, (vector * args.rows + row + i) * args.columns + column), sums[i]);
}

template <class C, int height, int width>
inline QL_INLINE void multiply_rows(const abi::MatrixProduct& args, std::int64_t vector, int row) {
  int column = 0;
  for (; column + width <= args.columns; column += width)
    multiply_tile<C, height, width>(args, vector, row, column);
  for (; column < args.columns; ++column) multiply_tile<C, height, 1>(args, vector, row, column);
}

template <class C>
void multiply_matrices(const abi::MatrixProduct& args, abi::Range vectors) {
  // The widest vectors come with twice as many registers.
  constexpr int height = Vectors<C>::bytes >= 128 ? 4 : 2;
  constexpr int width = 2;
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector) {
    int row = 0;
    for (; row + height <= args.rows; row += height) multiply_rows<C, height, width>(args, vector, row);
    for (; row < args.rows; ++row) multiply_rows<C, 1, width>(args, vector, row);
  }
}

}  // namespace
}  // namespace ql::kernels
