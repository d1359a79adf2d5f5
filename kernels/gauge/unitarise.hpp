// The projection of a matrix to U(N), and its derivative.
#pragma once

#include "kernels/abi/fattening.hpp"
#include "kernels/gauge/lie_algebra.hpp"

namespace ql::kernels {
namespace {

constexpr int links_per_site = abi::directions / 2;

/// Spare lanes hold zeros, which have no projection. They get the unit matrix.
template <class C>
inline QL_INLINE Matrix<C> read_regular(const void* field, std::int64_t index, abi::LaneMask live) {
  return affine(select(live, C::splat(0), C::splat(1)), C::splat(1), Matrices<C>::read(field, index));
}

template <class C>
QL_DEVICE void unitarise(const abi::Unitarise& args, abi::Range vectors) {
  const abi::LaneMask live = first_lanes(args.live_lanes);
  for (std::int64_t link = vectors.begin * links_per_site; link < vectors.end * links_per_site; ++link)
    Matrices<C>::write(args.out, link,
                       affine(C::splat(0), select(live, C::splat(1), C::splat(0)),
                              unitary_factor(read_regular<C>(args.in, link, live))));
}

/// A singular value decomposition V = left right^dagger. `right` is unitary, and the columns of `left` are
/// orthogonal, with the singular values as their lengths.
template <class C>
struct SingularVectors {
  static constexpr int n = abi::colours;

  /// Uses Jacobi's rotations on the columns, which find even the smallest singular value accurately. Each lane
  /// takes as many as it needs itself.
  QL_DEVICE explicit SingularVectors(const Matrix<C>& v)
      : left(v), right(affine(C::splat(1), C::splat(0), zero_matrix<C>())) {
    constexpr int most_sweeps = 30;
    bool has_rotated = true;
    for (int sweep = 0; sweep < most_sweeps && has_rotated; ++sweep) {
      has_rotated = false;
      for (int i = 0; i < n; ++i)
        for (int j = i + 1; j < n; ++j) has_rotated = rotate(i, j) || has_rotated;
    }
  }

  QL_INLINE C overlap(int i, int j) const {
    C sum = conj_mul(left[i], left[j]);
    QL_UNROLL for (int row = 1; row < n; ++row) sum = conj_madd(left[row * n + i], left[row * n + j], sum);
    return sum;
  }

  /// Makes two columns orthogonal. Returns false if they already were, in every lane.
  QL_INLINE bool rotate(int i, int j) {
    const C zero = C::splat(0);
    const C one = C::splat(1);
    const C first = overlap(i, i);
    const C second = overlap(j, j);
    const C off = overlap(i, j);
    const C off_squared = conj_mul(off, off);
    const abi::LaneMask open =
        lanes_above(off_squared - real_mul(C::splat(1e-30), real_mul(first, second)), 1e-200);
    if (open == 0) return false;
    // The tangent of the smaller angle is off / (gap +- the root of gap^2 + |off|^2).
    const C gap = real_part(real_mul(C::splat(0.5), second - first));
    const C square = select(open, real_madd(gap, gap, off_squared), one);
    const C root = real_part(real_mul(inverse_sqrt(square), square));
    const C divisor = select(lanes_above(gap, 0), gap + root, gap - root);
    const C norm = inverse_sqrt(real_madd(divisor, divisor, off_squared));
    const C cosine = select(open, real_mul(norm, divisor), one);
    const C sine = select(open, real_mul(norm, off), zero);
    const auto turn = [&](Matrix<C>& matrix) QL_LAMBDA {
      QL_UNROLL for (int row = 0; row < n; ++row) {
        const C a = matrix[row * n + i];
        const C b = matrix[row * n + j];
        matrix[row * n + i] = real_mul(cosine, a) - conj_mul(sine, b);
        matrix[row * n + j] = madd(sine, a, real_mul(cosine, b));
      }
    };
    turn(left);
    turn(right);
    return true;
  }

  Matrix<C> left, right;
};

/// With Q = V^dagger V + filter, whose eigenvalues are s^2, the gradient by V is G Q^(-1/2) + V K. In the basis
/// of the eigenvectors, K_ij is -(V^dagger G + G^dagger V)_ij / (s_i s_j (s_i + s_j)).
template <class C>
QL_DEVICE void unitarise_gradient(const abi::UnitariseGradient& args, abi::Range vectors) {
  constexpr int n = abi::colours;
  const abi::LaneMask live = first_lanes(args.live_lanes);
  for (std::int64_t link = vectors.begin * links_per_site; link < vectors.end * links_per_site; ++link) {
    const SingularVectors<C> v(read_regular<C>(args.in, link, live));
    C squares[n];
    abi::LaneMask unfiltered = first_lanes(C::lanes);
    for (int i = 0; i < n; ++i) unfiltered &= lanes_above(squares[i] = real_part(v.overlap(i, i)), args.filter);
    C inverses[n];
    C roots[n];
    for (int i = 0; i < n; ++i) {
      const C square = squares[i] + select(unfiltered, C::splat(0), C::splat(args.filter));
      inverses[i] = inverse_sqrt(square);
      roots[i] = real_mul(inverses[i], square);
    }
    const Matrix<C> turned = fast_product(Matrices<C>::read(args.gradient, link), v.right);
    const Matrix<C> overlaps = fast_product(adjoint(v.left), turned);
    Matrix<C> k;
    for (int i = 0; i < n; ++i)
      for (int j = i; j < n; ++j) {
        const C sum = roots[i] + roots[j];
        const C factor = real_mul(real_mul(inverses[i], inverses[j]), inverse_sqrt(real_mul(sum, sum)));
        k[i * n + j] = real_mul(C::splat(0) - factor, overlaps[i * n + j] + conj(overlaps[j * n + i]));
        k[j * n + i] = conj(k[i * n + j]);
      }
    Matrix<C> result = fast_product(v.left, k);
    QL_UNROLL for (int entry = 0; entry < abi::matrix_size; ++entry) result[entry] =
        real_madd(inverses[entry % n], turned[entry], result[entry]);
    Matrices<C>::write(args.gradient, link, fast_product(result, adjoint(v.right)));
  }
}

template <class C>
QL_DEVICE void add_force_of_gradient(const abi::ForceOfGradient& args, abi::Range vectors) {
  for (std::int64_t link = vectors.begin * links_per_site; link < vectors.end * links_per_site; ++link)
    accumulate(args.force, link, 0.5,
               traceless_antihermitian(fast_product(Matrices<C>::read(args.gradient, link),
                                                    adjoint(Matrices<C>::read(args.links, link)))));
}

}  // namespace
}  // namespace ql::kernels
