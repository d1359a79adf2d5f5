// The Brillouin Dslash on a GPU. A thread has enough registers for a site's whole sum, which a CPU must keep in
// its cache.
#include "arch/gpu/dslash.hpp"
#include "kernels/brillouin/spin.hpp"
#include "kernels/gauge/links.hpp"

namespace ql::arch::QL_TARGET {
namespace {

/// A spinor, indexed by colour and then by spin.
template <class C>
using ByColour = Values<Values<C, abi::spins>, abi::colours>;

/// A neighbour times its link.
template <class C, bool backward>
inline QL_INLINE ByColour<C> carried(const abi::BrillouinStencil& stencil, Position at, int link) {
  using F = Floating<C>;
  constexpr int n = abi::colours;
  const int offset = 2 * link + (backward ? 1 : 0);
  const Neighbours<F, abi::matrix_size> their_links(stencil.link_table, stencil.links, abi::brillouin_links,
                                                    at.step);
  const Neighbours<F, abi::spinor_size> spinors(stencil.table, stencil.in, stencil.blocks, at.step);
  const Spinor<C> psi = spinors.get(offset, at.block);
  const Matrix<C> u = backward
                          ? adjoint(their_links.get(offset, link))
                          : Matrices<C>::read(stencil.links, at.vector(stencil) * abi::brillouin_links + link);
  ByColour<C> sum;
  QL_UNROLL for (int row = 0; row < n; ++row) QL_UNROLL for (int s = 0; s < abi::spins; ++s) {
    sum[row][s] = u[row * n] * psi[s * n];
    QL_UNROLL for (int c = 1; c < n; ++c) sum[row][s] = madd(u[row * n + c], psi[s * n + c], sum[row][s]);
  }
  return sum;
}

template <class C>
inline QL_INLINE void brillouin_at(const WithBlas<abi::BrillouinDslash>& args, std::int64_t step, int block) {
  const abi::BrillouinStencil& stencil = args.stencil;
  constexpr int n = abi::colours;
  if (has_converged(stencil.converged, block)) return;
  Spinor<C> sum;
  QL_UNROLL for (C& component : sum.at) component = C::splat(0);
  for (int link = 0; link < abi::brillouin_links; ++link) {
    const ByColour<C> ahead = carried<C, false>(stencil, {step, block}, link);
    const ByColour<C> behind = carried<C, true>(stencil, {step, block}, link);
    const auto& slope = slopes<typename C::Real>.of[stencil.dagger ? 1 : 0][link];
    QL_UNROLL for (int c = 0; c < n; ++c) {
      const auto spins = with_pair([&](int s) QL_LAMBDA { return sum[s * n + c]; }, ahead[c], behind[c], slope);
      QL_UNROLL for (int s = 0; s < abi::spins; ++s) sum[s * n + c] = spins[s];
    }
  }
  finish_spinor<Floating<C>>(args, {step, block}, sum);
}

}  // namespace

constinit const abi::BrillouinKernels brillouin{
    .dslash = {queue_dslash<brillouin_at<Complex64>, 2>, queue_dslash<brillouin_at<Complex32>, 2>},
    .pack_spinors = {spread<pack_whole<Format64, abi::spinor_size>>,
                     spread<pack_whole<Format32, abi::spinor_size>>},
    .pack_links = {spread<pack_whole<Format64, abi::matrix_size>>,
                   spread<pack_whole<Format32, abi::matrix_size>>},
};

}  // namespace ql::arch::QL_TARGET
