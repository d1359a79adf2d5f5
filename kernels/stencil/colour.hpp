// A link, or its adjoint, times a colour vector.
#pragma once

#include "kernels/abi/backend.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// Adds U v or U^dagger v to the sum, or sets the sum to it if it is `empty`. The entries link(k) are taken one
/// at a time, so the product needs only 14 registers.
template <bool adjoint, bool empty = false, class C, class Entries>
inline QL_INLINE void add_product(Colours<C>& sum, const Entries& link, const Colours<C>& v) {
  constexpr int n = abi::colours;
  QL_UNROLL for (int from = 0; from < n; ++from) QL_UNROLL for (int to = 0; to < n; ++to) {
    C entry = link(adjoint ? from * n + to : to * n + from);
    if constexpr (FewRegisters<C>) entry = held(entry);
    if (empty && from == 0) {
      sum[to] = adjoint ? conj_mul(entry, v[0]) : entry * v[0];
    } else {
      sum[to] = adjoint ? conj_madd(entry, v[from], sum[to]) : madd(entry, v[from], sum[to]);
    }
  }
}

/// Entry c of the cross product of the first two rows of a matrix. In SU(3) that is the conjugate of the third
/// row.
template <class Entries>
inline QL_INLINE auto cross_product(const Entries& u, int c) {
  constexpr int n = abi::colours;
  const int a = (c + 1) % n;
  const int b = (c + 2) % n;
  return nmadd(u(b), u(n + a), u(a) * u(n + b));
}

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
      const auto entry = [&](int k) QL_LAMBDA { return u_[k / n][k % n]; };
      QL_UNROLL for (int c = 0; c < n; ++c) u_[n - 1][c] = scaled(site.scale(), cross_product(entry, c));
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
