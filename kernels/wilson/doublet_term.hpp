// The diagonal term of a twisted doublet, which mixes its two flavours, and what follows their hopping terms.
#pragma once

#include "kernels/wilson/finish.hpp"

namespace ql::kernels {
namespace {

/// One flavour and chirality of (i gamma5 tau3 twisted_mass + tau1 mixing) psi. Like a view, it computes each
/// number when it is asked for, which keeps the registers free for a product with it.
template <class C, class Half>
struct MixedFlavours {
  QL_INLINE C operator[](int k) const {
    return plus_i(real_mul(mixing, other[k]), real_mul(twisted_mass, own[k]));
  }

  Half own, other;
  C twisted_mass, mixing;
};

/// One flavour and chirality of term psi. `psi` is a function of the flavour.
template <class F, class Doublet, class C = typename F::C>
inline QL_INLINE HalfSpinor<C> apply_doublet_term(const abi::DiagonalTerm& term, std::int64_t vector,
                                                  int flavour, int chirality, const Doublet& psi) {
  constexpr int n = abi::half_spinor_size;
  HalfSpinor<C> result = apply_hermitian_term<F>(term, vector, chirality, psi(flavour));
  MixedFlavours<C, decltype(psi(flavour))> mixed{
      psi(flavour), psi(1 - flavour), C::splat(flavour == chirality ? term.twisted_mass : -term.twisted_mass),
      C::splat(term.flavour_mixing)};
  if (term.twisted_clover == nullptr) {
    QL_UNROLL for (int k = 0; k < n; ++k) result[k] = result[k] + mixed[k];
    return result;
  }
  const auto clover = Clovers<F>::view(term.twisted_clover, vector);
  mixed.twisted_mass = scaled(clover.scale(), mixed.twisted_mass);
  mixed.mixing = scaled(clover.scale(), mixed.mixing);
  const HalfSpinor<C> product = block_times<C>(clover, chirality, mixed);
  QL_UNROLL for (int k = 0; k < n; ++k) result[k] = result[k] + product[k];
  return result;
}

inline QL_INLINE bool is_number(const abi::DiagonalTerm& term) {
  return term.clover == nullptr && term.twisted_mass == 0 && term.flavour_mixing == 0;
}

/// Writes one flavour of the source that begins at `block`, given the hopping terms as a function of flavour
/// and chirality.
template <class F, class HoppingTerm, class C = typename F::C>
QL_CPU_NOINLINE void write_flavour(const abi::WilsonDslash& args, std::int64_t vector, int block, int flavour,
                                   HoppingTerm hopping_term) {
  constexpr int n = abi::half_spinor_size;
  const abi::DiagonalTerms& terms = args.terms;
  const abi::Output& output = args.output;
  const std::int64_t index = vector * args.stencil.blocks + block;
  write_by_chirality<F>(
      output.out, index + flavour, args.stencil.hints.stream_stores, [&](int chirality) QL_LAMBDA {
        const auto hops = [&](int which) QL_LAMBDA { return hopping_term(which, chirality); };
        const auto x = [&](int which) QL_LAMBDA { return Chirality<F>(output.x, index + which, chirality); };
        if (output.x == nullptr)
          return apply_doublet_term<F>(terms.on_dslash, vector, flavour, chirality, hops);
        HalfSpinor<C> sum = apply_doublet_term<F>(terms.on_x, vector, flavour, chirality, x);
        if (is_number(terms.on_dslash)) {
          const auto own = hops(flavour);
          QL_UNROLL for (int k = 0; k < n; ++k) sum[k] =
              real_madd(C::splat(terms.on_dslash.diagonal), own[k], sum[k]);
          return sum;
        }
        HalfSpinor<C> whole = apply_doublet_term<F>(terms.on_dslash, vector, flavour, chirality, hops);
        QL_UNROLL for (int k = 0; k < n; ++k) whole[k] = whole[k] + sum[k];
        return whole;
      });
}

/// Writes both flavours, and runs the BLAS on them.
template <class F, class HoppingTerm>
inline QL_INLINE void finish_doublet(const abi::WilsonDslash& args, std::int64_t vector, int block,
                                     const HoppingTerm& hopping_term) {
  for (int flavour = 0; flavour < 2; ++flavour) write_flavour<F>(args, vector, block, flavour, hopping_term);
  if (args.output.then != nullptr)
    for (int flavour = 0; flavour < 2; ++flavour)
      run_on_block<F>(*args.output.then, vector, block / 2, vector * args.stencil.blocks + block + flavour);
}

/// Finishes all flavours of one source, whose hopping terms are in consecutive accumulators.
template <class F, int flavours>
inline QL_INLINE void finish_flavours(const abi::WilsonDslash& args, std::int64_t vector, int block,
                                      const void* accumulators) {
  if constexpr (flavours == 1) {
    finish_block<F>(args, vector, block, accumulators);
  } else {
    finish_doublet<F>(args, vector, block, [accumulators](int flavour, int chirality) QL_LAMBDA {
      return Chirality<Floating<typename F::C>>(accumulators, flavour, chirality);
    });
  }
}

template <class F>
inline QL_INLINE void doublet_term_at(const abi::WilsonDiagonal& args, std::int64_t vector, int source) {
  const std::int64_t index = vector * args.blocks + 2 * source;
  // The output may be the input, so all of that is read first.
  HalfSpinor<typename F::C> psi[2][2];
  QL_UNROLL for (int half = 0; half < 4; ++half) {
    const Chirality<F> stored(args.in, index + half / 2, half % 2);
    QL_UNROLL for (int k = 0; k < abi::half_spinor_size; ++k) psi[half / 2][half % 2][k] = stored[k];
  }
  QL_CPU_NO_UNROLL for (int flavour = 0; flavour < 2; ++flavour)
      write_by_chirality<F>(args.out, index + flavour, false, [&](int chirality) QL_LAMBDA {
        return apply_doublet_term<F>(args.term, vector, flavour, chirality,
                                     [&](int which) QL_LAMBDA { return psi[which][chirality]; });
      });
}

template <class F>
void doublet_diagonal(const abi::WilsonDiagonal& args, abi::Range vectors) {
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
    for (int source = 0; source < args.blocks / 2; ++source) doublet_term_at<F>(args, vector, source);
}

}  // namespace
}  // namespace ql::kernels
