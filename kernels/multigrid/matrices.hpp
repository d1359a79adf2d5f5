// Products of dense matrices, one in each lane.
#pragma once

#include "kernels/abi/matrices.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// A matrix of complex vectors.
template <class Real>
struct Strided {
  Real* first;
  std::ptrdiff_t row_step, column_step;  ///< In reals.

  QL_INLINE Real* operator()(int row, int column) const {
    return first + row * row_step + column * column_step;
  }
  QL_INLINE Strided from(int row, int column) const { return {(*this)(row, column), row_step, column_step}; }
};

template <class Real>
inline QL_INLINE Strided<Real> strided_reals(Real* first, std::ptrdiff_t row_step, std::ptrdiff_t column_step) {
  return {first, row_step, column_step};
}

/// Makes a Strided matrix from a start and two steps, all of which are counted in complex vectors.
template <class C, class Void>
inline QL_INLINE auto strided(Void* data, std::int64_t first, int row_step, int column_step) {
  return strided_reals(Vectors<C>::address(data, first), row_step * Vectors<C>::words,
                       column_step * Vectors<C>::words);
}

enum class Left { plain, conjugate };

/// out = left right, or out += left right if `adds` is set.
template <class C, Left form>
struct LaneProduct {
  using Real = typename C::Real;
  // The widest vectors come with twice as many registers.
  static constexpr bool wide = Vectors<C>::bytes >= 128;
  static constexpr int tile_height = wide ? 4 : 2, tile_width = wide ? 3 : 2;

  Strided<Real> out;
  Strided<const Real> left, right;
  int rows, columns, inner;
  bool adds;
  /// Whether `left` is zero above its diagonal. `out` may then be `right`.
  bool triangular = false;

  /// The number of tiles. Rows and columns that are left over form tiles of height or width one.
  QL_INLINE int tiles() const {
    return (rows / tile_height + rows % tile_height) * (columns / tile_width + columns % tile_width);
  }

  template <class BeforeTile>
  QL_INLINE void run(const BeforeTile& before_tile) const {
    // A triangular product in place must begin with the last rows.
    int row = rows;
    while (row % tile_height != 0) run_rows<1>(--row, before_tile);
    while (row > 0) run_rows<tile_height>(row -= tile_height, before_tile);
  }

  template <int height, class BeforeTile>
  QL_INLINE void run_rows(int row, const BeforeTile& before_tile) const {
    for (int column = 0; column < columns;) {
      before_tile();
      column += column + tile_width <= columns ? run_tile<height, tile_width>(row, column)
                                               : run_tile<height, 1>(row, column);
    }
  }

  /// Computes one tile, whose entries are summed in registers together. Returns the width of the tile.
  template <int height, int width>
  QL_CPU_NOINLINE int run_tile(int row, int column) const {
    const Strided<Real> to = out.from(row, column);
    Values<C, width> sums[height];
    QL_UNROLL for (int i = 0; i < height; ++i) QL_UNROLL for (int j = 0; j < width; ++j) sums[i][j] =
        adds ? C::load(to(i, j)) : C::splat(0);
    Strided<const Real> a = left.from(row, 0);
    Strided<const Real> b = right.from(0, column);
    QL_CPU_NO_UNROLL for (int k = triangular ? row + height : inner; k > 0;
                          --k, a = a.from(0, 1), b = b.from(1, 0)) {
      Values<C, width> line;
      QL_UNROLL for (int j = 0; j < width; ++j) line[j] = held(C::load(b(0, j)));
      QL_UNROLL for (int i = 0; i < height; ++i) {
        const C entry = held(C::load(a(i, 0)));
        QL_UNROLL for (int j = 0; j < width; ++j) sums[i][j] =
            form == Left::plain ? madd(entry, line[j], sums[i][j]) : conj_madd(entry, line[j], sums[i][j]);
      }
    }
    QL_UNROLL for (int i = 0; i < height; ++i) QL_UNROLL for (int j = 0; j < width; ++j)
        store(to(i, j), sums[i][j]);
    return width;
  }
};

template <class C>
QL_DEVICE void multiply_matrices(const abi::MatrixProduct& args, abi::Range vectors) {
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector) {
    const auto matrix = [&](auto* data, int rows, int columns)
                            QL_LAMBDA { return strided<C>(data, vector * rows * columns, columns, 1); };
    LaneProduct<C, Left::plain>{matrix(args.out, args.rows, args.columns),
                                matrix(args.left, args.rows, args.inner),
                                matrix(args.right, args.inner, args.columns),
                                args.rows,
                                args.columns,
                                args.inner,
                                false}
        .run([]() QL_LAMBDA {});
  }
}

}  // namespace
}  // namespace ql::kernels
