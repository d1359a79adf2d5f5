// The derivatives of the Wilson hopping term and of the clover term, and the determinant of the clover term.
#pragma once

#include "kernels/abi/forces.hpp"
#include "kernels/gauge/lie_algebra.hpp"
#include "kernels/wilson/exponential.hpp"

namespace ql::kernels {
namespace {

template <class C>
QL_DEVICE void dslash_force(const abi::DslashForce& args, abi::Range steps) {
  using F = Floating<C>;
  constexpr int n = abi::colours;
  constexpr int axes = abi::directions / 2;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    const std::int64_t vector = args.table.vectors[step];
    const Neighbours<F, abi::spinor_size, abi::half_spinor_size> neighbours(args.table, args.far, args.blocks,
                                                                            step);
    const std::int64_t next = args.table.vectors[step + 1];
    QL_CPU_NO_UNROLL for (int mu = 0; mu < axes; ++mu) {
      const int projector = 2 * mu + (args.plus ? 1 : 0);
      const abi::Neighbour& coming = args.table.neighbours[(step + 1) * abi::directions + 2 * mu];
      prefetch<Reuse::soon, Matrices<C>::bytes>(Matrices<C>::address(args.links, next * axes + mu));
      prefetch<Reuse::soon, Matrices<C>::bytes>(Matrices<C>::address(args.force, next * axes + mu));
      Matrix<C> outer = zero_matrix<C>();
      for (int block = 0; block < args.blocks; ++block) {
        prefetch<Reuse::soon, Spinors<F>::bytes, axes>(
            Spinors<F>::address(args.near, next * args.blocks + block), mu);
        prefetch<Reuse::soon, Spinors<F>::bytes>(
            Spinors<F>::address(args.far, std::int64_t{coming.vector} * args.blocks + block));
        // Between two spinors, 1 -+ gamma is the product of their upper halves after each is projected.
        const auto projected = [&](typename F::View psi) QL_LAMBDA { return half_spinor<C>(projector, psi); };
        const HalfSpinor<C> far = neighbours.get(2 * mu, block, 0, projected);
        const HalfSpinor<C> near = projected(Spinors<F>::view(args.near, vector * args.blocks + block));
        QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) outer[k] =
            conj_madd(near[k % n], far[k / n], conj_madd(near[n + k % n], far[n + k / n], outer[k]));
      }
      const std::int64_t link = vector * axes + mu;
      accumulate(args.force, link, args.weight[mu],
                 traceless_antihermitian(fast_product(Matrices<C>::read(args.links, link), outer)));
    }
  }
}

/// sum += x y^dagger
template <class C, class Half>
inline QL_INLINE void add_outer_product(DenseBlock<C>& sum, const Half& x, const Half& y) {
  QL_GPU_NO_UNROLL for (int row = 0; row < block_rows; ++row)
      QL_UNROLL for (int column = 0; column < block_rows; ++column)
          sum.at[row][column] = conj_madd(y[column], x[row], sum.at[row][column]);
}

/// Calls work(x, y) on one chirality of each block of a vector. `index` counts the chiralities of all vectors.
template <class C, class Work>
inline QL_INLINE void for_each_pair(const abi::LeafFactors& args, std::int64_t index, const Work& work) {
  using Halves = Blocks<Floating<C>, block_rows>;
  for (int block = 0; block < args.blocks; ++block) {
    const std::int64_t half = 2 * (index / 2 * args.blocks + block) + index % 2;
    work(Halves::view(args.x, half), Halves::view(args.y, half));
  }
}

template <class C>
QL_NOINLINE DenseBlock<C> exponential_leaf_source(const abi::LeafFactors& args, std::int64_t index) {
  const Exponent<C> exponent(read_term<C>(args.exponent, index));
  if (args.y == nullptr)
    return commuting_product(read_term<C>({args.x, 1, 0, 0, nullptr, 0}, index), exponent.exponential(1));
  const auto derivative = exponent.derivative();
  DenseBlock<C> sum = diagonal_block(C::splat(0));
  for_each_pair<C>(args, index, [&](const auto& x, const auto& y) QL_LAMBDA {
    HalfSpinor<C> powers[block_rows];
    QL_GPU_NO_UNROLL for (int l = 0; l < block_rows; ++l) powers[l] = exponent.power_times(l, y);
    QL_GPU_NO_UNROLL for (int k = 0; k < block_rows; ++k) {
      HalfSpinor<C> right;
      QL_UNROLL for (int i = 0; i < block_rows; ++i) {
        right[i] = real_mul(derivative.at[k][0], powers[0][i]);
        QL_UNROLL for (int l = 1; l < block_rows; ++l) right[i] =
            real_madd(derivative.at[k][l], powers[l][i], right[i]);
      }
      add_outer_product(sum, exponent.power_times(k, x), right);
    }
  });
  return sum;
}

/// Returns one chirality of the matrix B that abi::LeafFactors defines.
template <class C>
inline QL_DEVICE DenseBlock<C> leaf_source(const abi::LeafFactors& args, std::int64_t index) {
  if (args.exponent.clover != nullptr) return exponential_leaf_source<C>(args, index);
  if (args.y == nullptr) return read_term<C>({args.x, 1, 0, 0, nullptr, 0}, index);
  DenseBlock<C> sum = diagonal_block(C::splat(0));
  for_each_pair<C>(args, index, [&](const auto& x, const auto& y) QL_LAMBDA { add_outer_product(sum, x, y); });
  return sum;
}

template <class C>
QL_DEVICE void leaf_factors(const abi::LeafFactors& args, abi::Range vectors) {
  constexpr int n = abi::colours;
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector) {
    const DenseBlock<C> blocks[2] = {leaf_source<C>(args, 2 * vector), leaf_source<C>(args, 2 * vector + 1)};
    QL_GPU_NO_UNROLL for (int plane = 0; plane < abi::planes; ++plane) {
      Matrix<C> trace = zero_matrix<C>();
      QL_GPU_NO_UNROLL for (int spin = 0; spin < abi::spins; ++spin) {
        const SpinEntry entry = gamma_product(plane_axis(plane, 0), plane_axis(plane, 1), spin);
        const C phase = power_of_i<C>(entry.power);
        QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) trace[k] =
            madd(phase, blocks[spin / 2].at[entry.column % 2 * n + k / n][spin % 2 * n + k % n], trace[k]);
      }
      accumulate(args.out.first, vector * args.out.per_site + plane, args.weight[plane],
                 plus(trace, -1, adjoint(trace)));
    }
  }
}

template <class C>
QL_DEVICE void site_log_det(const abi::SiteLogDet& args, abi::Range vectors) {
  const abi::LaneMask live = first_lanes(args.live_lanes);
  for (std::int64_t index = 2 * vectors.begin; index < 2 * vectors.end; ++index) {
    DenseBlock<C> term =
        args.doublet ? read_doublet_determinant<C>(args.term, index) : read_twisted_term<C>(args.term, index);
    DenseBlock<C> unused = diagonal_block(C::splat(0));
    make_triangular(term, unused);
    C determinant = term.at[0][0];
    for (int k = 1; k < block_rows; ++k) determinant = determinant * term.at[k][k];
    add_to_sum(args.sums, index / 2, 0, select(live, log_modulus(determinant), C::splat(0)));
  }
}

}  // namespace
}  // namespace ql::kernels
