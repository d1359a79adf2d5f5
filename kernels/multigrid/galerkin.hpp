// The Galerkin product P^dagger M P of a Wilson-type operator, term by term. The links of a site are applied to
// all basis vectors, the hops that belong to one coarse matrix are summed, and only that sum is multiplied by
// P^dagger.
#pragma once

#include "kernels/multigrid/transfer.hpp"
#include "kernels/stencil/neighbours.hpp"
#include "kernels/wilson/diagonal_term.hpp"
#include "kernels/wilson/links.hpp"
#include "kernels/wilson/spin.hpp"

namespace ql::kernels {
namespace {

/// The images of some columns of P at one vector. A column has one chirality, and its image has both.
template <class C>
struct ColumnImages {
  /// So many basis vectors leave room for the basis itself in the first-level cache. A GPU has a group of
  /// threads for each.
  static constexpr int capacity = Threaded<C> ? 1 : 6;
  using Halves = Blocks<Floating<C>, abi::half_spinor_size>;

  /// One chirality of the image of a basis vector's upper or lower column.
  QL_INLINE typename C::Real* of(int column_chirality, int vector, int image_chirality) {
    return Halves::address(words, (image_chirality * 2 + column_chirality) * capacity + vector);
  }

  alignas(Threaded<C> ? 16 : 64) typename C::Real words[4 * capacity * Halves::words];
};

template <class C>
QL_CPU_NOINLINE void start_images(ColumnImages<C>& images, const abi::WilsonOnBasis& dirac, double weight,
                                  std::int64_t vector, int first, int count) {
  using F = Floating<C>;
  HalfSpinor<C> zeros;
  QL_UNROLL for (C& number : zeros.at) number = C::splat(0);
  const abi::DiagonalTerm term{
      dirac.diagonal.clover, weight * dirac.diagonal.factor, weight * dirac.diagonal.diagonal, 0, nullptr, 0};
  for (int j = 0; j < count; ++j) QL_CPU_NO_UNROLL for (int chirality = 0; chirality < 2; ++chirality) {
      const Chirality<F> psi(dirac.stencil.in, vector * dirac.stencil.blocks + first + j, chirality);
      F::write(images.of(chirality, j, chirality),
               weight != 0 ? apply_hermitian_term<F>(term, vector, chirality, psi) : zeros);
      F::write(images.of(chirality, j, 1 - chirality), zeros);
    }
}

/// Adds (1 - gamma_mu) U_mu(x) P(x + mu) in the given lanes.
template <class C>
QL_CPU_NOINLINE void add_forward_hop(ColumnImages<C>& images, const abi::WilsonOnBasis& dirac,
                                     std::int64_t vector, int mu, abi::LaneMask lanes, int first, int count) {
  using F = Floating<C>;
  constexpr int n = abi::colours;
  const abi::WilsonStencil& stencil = dirac.stencil;
  Matrix<C> link =
      stencil.link_rows == n
          ? Link<F, n>(stored_links<F, n>(stencil, vector), 2 * mu).whole()
          : Link<F, abi::fewest_rows>(stored_links<F, abi::fewest_rows>(stencil, vector), 2 * mu).whole();
  const C factor = select(lanes, C::splat(dirac.hopping), C::splat(0));
  QL_UNROLL for (C& entry : link.at) entry = real_mul(factor, entry);

  const Neighbours<F, abi::spinor_size> neighbours(stencil, dirac.steps[vector], stencil.weights, false);
  const auto add = [](typename C::Real* sum, C phase, const Colours<C>& term) QL_LAMBDA {
    QL_UNROLL for (int c = 0; c < n; ++c, sum += Vectors<C>::words)
        store(sum, madd(phase, term[c], C::load(sum)));
  };
  QL_CPU_NO_UNROLL for (int spin = 0; spin < abi::spins; ++spin) {
    // gamma_mu is Hermitian and changes the chirality, so this spin goes to the spin in its own row's column.
    const SpinEntry entry = signed_gamma(2 * mu, spin);
    const C phase = conj(power_of_i<C>(entry.power));
    for (int j = 0; j < count; ++j) {
      const Colours<C> psi = neighbours.get(2 * mu, first + j, spin * n, [&](typename F::View view) QL_LAMBDA {
        return numbers_of<n>(view, spin * n);
      });
      Colours<C> hopped;
      add_product<false, true>(hopped, [&](int k) QL_LAMBDA { return link[k]; }, psi);
      add(Spins<C>::address(images.of(spin / 2, j, spin / 2), spin % 2), C::splat(1), hopped);
      add(Spins<C>::address(images.of(spin / 2, j, entry.column / 2), entry.column % 2), phase, hopped);
    }
  }
}

/// Finds the images at one vector of `count` basis vectors from `first` on. Returns false if the term has
/// nothing there.
template <class C>
inline QL_INLINE bool find_images(ColumnImages<C>& images, const abi::GalerkinTerm& term,
                                  const abi::WilsonOnBasis& dirac, std::int64_t step, int first, int count) {
  constexpr int axes = abi::directions / 2;
  const std::int64_t in_parity = term.transfer.vectors[step];
  const abi::LaneMask* const lanes = term.lanes + in_parity * axes;
  if (term.diagonal_weight == 0 && (lanes[0] | lanes[1] | lanes[2] | lanes[3]) == 0) return false;
  const std::int64_t vector = term.first_vector + in_parity;
  start_images(images, dirac, term.diagonal_weight, vector, first, count);
  for (int mu = 0; mu < axes; ++mu)
    if (lanes[mu] != 0) add_forward_hop(images, dirac, vector, mu, lanes[mu], first, count);
  return true;
}

/// Adds what one vector of a bundle gives to the columns of the basis vectors from `first` on. These are as
/// many as `images` has room for.
template <class C>
inline QL_INLINE void add_galerkin_columns(ColumnImages<C>& images, const abi::GalerkinTerm& term,
                                           const abi::WilsonOnBasis& dirac, std::int64_t bundle,
                                           std::int64_t step, int first) {
  constexpr int capacity = ColumnImages<C>::capacity;
  const abi::Transfer& args = term.transfer;
  const int count = args.basis_vectors - first < capacity ? args.basis_vectors - first : capacity;
  if (!find_images(images, term, dirac, step, first, count)) return;
  for (int chirality = 0; chirality < 2; ++chirality) {
    const TransferPiece<C> at(args, bundle, step, chirality);
    for (int of_column = 0; of_column < 2; ++of_column)
      LaneProduct<C, Left::conjugate>{
          at.weights.from(0, of_column * args.basis_vectors + first),
          at.basis,
          transposed(strided<C>(images.of(of_column, 0, chirality), 0, abi::half_spinor_size, 1)),
          args.basis_vectors,
          count,
          abi::half_spinor_size,
          true}
          .run([]() QL_LAMBDA {});
  }
}

template <class C>
void galerkin_to_lanes(const abi::GalerkinTerm& term, const abi::WilsonOnBasis& dirac, abi::Range bundles) {
  const abi::Transfer& args = term.transfer;
  ColumnImages<C> images;
  for (std::int64_t bundle = bundles.begin; bundle < bundles.end; ++bundle) {
    clear_weights<C>(args, bundle);
    for (std::int64_t step = args.first_vectors[bundle]; step < args.first_vectors[bundle + 1]; ++step)
      for (int first = 0; first < args.basis_vectors; first += ColumnImages<C>::capacity)
        add_galerkin_columns(images, term, dirac, bundle, step, first);
  }
}

}  // namespace
}  // namespace ql::kernels
