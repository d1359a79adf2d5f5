// The diagonal term of a twisted doublet, which mixes its two flavours, and what follows their hopping terms.
#pragma once

#include "kernels/wilson/finish.hpp"

namespace ql::kernels {
namespace {

/// One flavour and chirality of term psi. `psi` is a function of the flavour.
template <class F, class Doublet, class C = typename F::C>
inline QL_INLINE HalfSpinor<C> apply_doublet_term(const abi::DiagonalTerm& term, std::int64_t vector,
                                                  int flavour, int chirality, const Doublet& psi) {
  constexpr int n = abi::half_spinor_size;
  const auto own = psi(flavour);
  const auto other = psi(1 - flavour);
  const C twisted_mass = C::splat(flavour == chirality ? term.twisted_mass : -term.twisted_mass);
  const C mixing = C::splat(term.flavour_mixing);
  HalfSpinor<C> mixed;
  QL_UNROLL for (int k = 0; k < n; ++k) mixed[k] =
      plus_i(real_mul(mixing, other[k]), real_mul(twisted_mass, own[k]));
  if (term.twisted_clover != nullptr)
    mixed = apply_hermitian_term<F>({term.twisted_clover, 1, 0, 0, nullptr, 0}, vector, chirality, mixed);
  HalfSpinor<C> result = apply_hermitian_term<F>(term, vector, chirality, own);
  QL_UNROLL for (int k = 0; k < n; ++k) result[k] = result[k] + mixed[k];
  return result;
}

inline QL_INLINE bool is_number(const abi::DiagonalTerm& term) {
  return term.clover == nullptr && term.twisted_mass == 0 && term.flavour_mixing == 0;
}

/// Finishes the two blocks from `block` on, given their hopping terms as a function of flavour and chirality.
template <class F, class HoppingTerm, class C = typename F::C>
inline QL_INLINE void finish_doublet_from(const abi::WilsonDslash& args, std::int64_t vector, int block,
                                          const HoppingTerm& hopping_term) {
  constexpr int n = abi::half_spinor_size;
  const abi::DiagonalTerms& terms = args.terms;
  const abi::Output& output = args.output;
  const std::int64_t index = vector * args.stencil.blocks + block;
  QL_CPU_NO_UNROLL for (int flavour = 0; flavour < 2; ++flavour) write_by_chirality<F>(
      output.out, index + flavour, args.stencil.hints.stream_stores, [&](int chirality) QL_LAMBDA {
        HalfSpinor<C> sum;
        if (output.x != nullptr) {
          sum = apply_doublet_term<F>(terms.on_x, vector, flavour, chirality, [&](int which) QL_LAMBDA {
            return Chirality<F>(output.x, index + which, chirality);
          });
        } else {
          QL_UNROLL for (int k = 0; k < n; ++k) sum[k] = C::splat(0);
        }
        if (is_number(terms.on_dslash)) {
          const auto hops = hopping_term(flavour, chirality);
          QL_UNROLL for (int k = 0; k < n; ++k) sum[k] =
              real_madd(C::splat(terms.on_dslash.diagonal), hops[k], sum[k]);
        } else {
          const HalfSpinor<C> hops =
              apply_doublet_term<F>(terms.on_dslash, vector, flavour, chirality,
                                    [&](int which) QL_LAMBDA { return hopping_term(which, chirality); });
          QL_UNROLL for (int k = 0; k < n; ++k) sum[k] = sum[k] + hops[k];
        }
        return sum;
      });
  if (output.then != nullptr)
    for (int flavour = 0; flavour < 2; ++flavour)
      run_on_block<F>(*output.then, vector, block / 2, index + flavour);
}

template <class F>
QL_CPU_NOINLINE void finish_doublet(const abi::WilsonDslash& args, std::int64_t vector, int block,
                                    const void* accumulators) {
  finish_doublet_from<F>(args, vector, block, [&](int flavour, int chirality) QL_LAMBDA {
    return Chirality<Floating<typename F::C>>(accumulators, flavour, chirality);
  });
}

/// Finishes all flavours of one source, whose hopping terms are in consecutive accumulators.
template <class F, int flavours>
inline QL_INLINE void finish_flavours(const abi::WilsonDslash& args, std::int64_t vector, int block,
                                      const void* accumulators) {
  if constexpr (flavours == 1) {
    finish_block<F>(args, vector, block, accumulators);
  } else {
    finish_doublet<F>(args, vector, block, accumulators);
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
