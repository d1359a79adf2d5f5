// A link, or its adjoint, times a colour vector.
#pragma once

#include "kernels/abi/backend.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// One link of a site, in registers. The eight links of a site are one block, and in 16 bits share one scale.
/// The products lack that scale, which is cheaper to apply to their sum.
template <class F, int rows>
class Link {
  using C = typename F::C;
  static constexpr int n = abi::colours;

 public:
  Link() = default;
  QL_INLINE Link(typename F::View site, std::ptrdiff_t direction) {
    load(site, direction);
    if constexpr (rows < n) {
      QL_UNROLL for (int c = 0; c < n; ++c) {
        const int a = (c + 1) % n;
        const int b = (c + 2) % n;
        u_[n - 1][c] = scaled(site.scale(), nmadd(u_[0][b], u_[1][a], u_[0][a] * u_[1][b]));
      }
    }
  }
  /// Loads a link again, given the third row that was reconstructed the first time.
  QL_INLINE Link(typename F::View site, std::ptrdiff_t direction, const Colours<C>& computed) {
    load(site, direction);
    if constexpr (rows < n) u_[n - 1] = computed;
  }

  QL_INLINE const Colours<C>& computed_row() const { return u_[n - 1]; }

  /// The whole matrix, without the site's scale.
  QL_INLINE Matrix<C> whole() const {
    Matrix<C> u;
    QL_UNROLL for (int k = 0; k < n * n; ++k) u[k] = k / n < rows ? u_[k / n][k % n] : conj(u_[k / n][k % n]);
    return u;
  }

  /// Entry `row` of U v, or of U^dagger v.
  template <bool adjoint>
  QL_INLINE C times(const Colours<C>& v, int row) const {
    C sum;
    QL_UNROLL for (int c = 0; c < n; ++c) {
      const C u = adjoint ? u_[c][row] : u_[row][c];
      const bool conjugate = adjoint != ((adjoint ? c : row) >= rows);
      if (c == 0) sum = conjugate ? conj_mul(u, v[c]) : u * v[c];
      if (c > 0) sum = conjugate ? conj_madd(u, v[c], sum) : madd(u, v[c], sum);
    }
    return sum;
  }

 private:
  QL_INLINE void load(typename F::View site, std::ptrdiff_t direction) {
    const auto entries = site.unscaled(direction * rows * n);
    QL_UNROLL for (int k = 0; k < rows * n; ++k) u_[k / n][k % n] = entries[k];
  }

  /// A row that is not stored is held as its conjugate: the cross product of the other two.
  Colours<C> u_[n];
};

}  // namespace
}  // namespace ql::kernels
