// Kernels on fields of colour matrices. Loops, staples and clover leaves are all sums of path products.
#pragma once

#include "kernels/abi/links.hpp"
#include "kernels/simd/prefetch.hpp"
#include "kernels/simd/storage.hpp"
#include "kernels/stencil/neighbours.hpp"

namespace ql::kernels {
namespace {

template <class C>
inline QL_INLINE Matrix<C> adjoint(const Matrix<C>& a) {
  constexpr int n = abi::colours;
  Matrix<C> result;
  QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) result[k] = conj(a[k % n * n + k / n]);
  return result;
}

template <class C>
inline QL_INLINE C real_part(C a) {
  return real_mul(a, C::splat(1));
}

/// ln |a|, as a real part.
template <class C>
inline C log_modulus(C a) {
  return lane_by_lane(a, [](double& real, double& imaginary) {
    real = __builtin_log(__builtin_hypot(real, imaginary));
    imaginary = 0;
  });
}

template <class C, class Entries>
inline QL_INLINE C trace_of(const Entries& matrix) {
  C sum = matrix[0];
  QL_UNROLL for (int c = 1; c < abi::colours; ++c) sum = sum + matrix[c * abi::colours + c];
  return sum;
}

enum class Rounding { fastest, same_everywhere };

/// a = a b
template <Rounding rounding, class C>
inline QL_INLINE void multiply(Matrix<C>& a, const Matrix<C>& b) {
  constexpr int n = abi::colours;
  QL_UNROLL for (int row = 0; row < n; ++row) {
    C sum[n];
    QL_UNROLL for (int column = 0; column < n; ++column) {
      QL_UNROLL for (int k = 0; k < n; ++k) {
        const C left = a[row * n + k];
        const C right = b[k * n + column];
        if constexpr (rounding == Rounding::fastest) {
          sum[column] = k == 0 ? left * right : madd(left, right, sum[column]);
        } else {
          sum[column] = k == 0 ? unfused_mul(left, right) : sum[column] + unfused_mul(left, right);
        }
      }
    }
    QL_UNROLL for (int column = 0; column < n; ++column) a[row * n + column] = sum[column];
  }
}

template <class C>
inline QL_INLINE Matrix<C> read_factor(const abi::PathSum& args, std::int64_t step, const abi::Factor& factor) {
  const abi::StencilTable& table = args.table;
  Matrix<C> matrix;
  if (factor.neighbour < 0) [[unlikely]] {
    matrix = Matrices<C>::read(args.far_links, factor.matrix);
  } else {
    const abi::Neighbour& next = table.neighbours[(step + 1) * table.neighbours_per_step + factor.neighbour];
    prefetch<Reuse::soon, Matrices<C>::bytes>(
        Matrices<C>::address(args.in, std::int64_t{next.vector} * args.inputs + factor.matrix));
    const Neighbours<Floating<C>, abi::matrix_size> neighbours(table, args.in, args.inputs, step);
    matrix = neighbours.get(factor.neighbour, factor.matrix);
  }
  if (factor.adjoint) matrix = adjoint(matrix);
  return matrix;
}

/// The weights of a path that has a row of them, in the lanes of one step.
template <class C>
inline QL_INLINE C slice_weight(const abi::PathSum& args, std::int64_t step, const abi::Path& path) {
  constexpr int axes = abi::directions / 2;
  const std::int64_t t = args.first_sites[std::int64_t{args.table.vectors[step]} * axes + axes - 1];
  return Vectors<C>::view(args.slice_weights, t * args.weight_rows + path.slice_weights)[0];
}

/// Calls put(output, its matrix) for each output of one step.
template <class C, Rounding rounding, class Put>
inline QL_INLINE void sum_paths_at(const abi::PathSum& args, std::int64_t step, const Put& put) {
  const abi::Path* const end = args.paths + args.path_count;
  for (const abi::Path* path = args.paths; path != end;) {
    const int output = path->output;
    Matrix<C> sum;
    QL_UNROLL for (C& entry : sum.at) entry = C::splat(0);
    for (; path != end && path->output == output; ++path) {
      const bool by_slice = path->slice_weights >= 0;
      if (by_slice) {
        const C weight = slice_weight<C>(args, step, *path);
        if (lanes_above(real_mul(weight, weight), 0) == 0) continue;
      }
      Matrix<C> product = read_factor<C>(args, step, path->factor[0]);
      for (int i = 1; i < path->length; ++i)
        multiply<rounding>(product, read_factor<C>(args, step, path->factor[i]));
      if (by_slice || path->weight != 1) {
        const C weight = by_slice ? slice_weight<C>(args, step, *path) : C::splat(path->weight);
        QL_UNROLL for (C& entry : product.at) entry = real_mul(weight, entry);
      }
      QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) sum[k] = sum[k] + product[k];
    }
    put(output, sum);
  }
}

template <class C>
QL_DEVICE void path_sum(const abi::PathSum& args, abi::Range steps) {
  const int stored = args.output_rows * abi::colours;
  for (std::int64_t step = steps.begin; step < steps.end; ++step)
    sum_paths_at<C, Rounding::same_everywhere>(args, step, [&](int output, const Matrix<C>& sum) QL_LAMBDA {
      const auto place = [&](std::int64_t at) QL_LAMBDA {
        return Vectors<C>::address(args.out,
                                   (std::int64_t{args.table.vectors[at]} * args.outputs + output) * stored);
      };
      prefetch<Reuse::soon, Matrices<C>::bytes>(place(step + 1));
      Floating<C>::write(place(step), stored, [&](int k) QL_LAMBDA { return sum[k]; });
    });
}

template <class C>
QL_DEVICE void trace(const abi::Trace& args, abi::Range vectors) {
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector) {
    C sum = C::splat(0);
    for (int i = 0; i < args.matrices; ++i)
      sum = sum + trace_of<C>(Matrices<C>::view(args.in, vector * args.matrices + i));
    add_to_sum(args.sums, vector, 0, sum);
  }
}

}  // namespace
}  // namespace ql::kernels
