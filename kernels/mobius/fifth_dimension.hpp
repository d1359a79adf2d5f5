// The terms of domain-wall fermions that act on s alone. Each moves one chirality up and the other down.
#pragma once

#include "kernels/abi/mobius.hpp"
#include "kernels/wilson/prefetcher.hpp"
#include "kernels/wilson/spin.hpp"

namespace ql::kernels {
namespace {

inline QL_INLINE bool rises(const abi::FifthHop& hop, int chirality) {
  return hop.upper_rises == (chirality == 0);
}

/// One chirality of S psi at s is `factor` times that of psi at s + `step`.
struct Behind {
  QL_INLINE Behind(const abi::FifthHop& hop, int s, int chirality) : step(rises(hop, chirality) ? -1 : 1) {
    if (s + step >= 0 && s + step < hop.depth) return;
    step *= 1 - hop.depth;
    factor = -hop.mass[chirality];
  }

  int step;
  double factor = 1;
};

/// (1 + weight S) psi at one s, which is never stored: its numbers are made as a projector asks for them.
template <class F>
struct MixedView {
  using C = typename F::C;

  QL_INLINE C operator[](int index) const {
    const int k = first + index;
    const int chirality = k / abi::half_spinor_size;
    const C factor = scaled(behind[chirality].scale(), C::splat(factors[chirality]));
    return real_madd(factor, behind[chirality].unscaled_at(k), own[k]);
  }
  QL_INLINE MixedView unscaled(int later = 0) const {
    return {own, {behind[0], behind[1]}, factors, first + later};
  }
  QL_INLINE Unit scale() const { return {}; }

  typename F::View own, behind[2];
  const typename C::Real* factors;
  int first = 0;
};

/// Makes that of the view of psi at s.
template <class F>
class MixedInput {
 public:
  QL_INLINE MixedInput(const abi::FifthHop& hop, double weight, int s) {
    QL_UNROLL for (int chirality = 0; chirality < 2; ++chirality) {
      const Behind behind(hop, s, chirality);
      offsets_[chirality] = behind.step * Spinors<F>::words;
      factors_[chirality] = static_cast<Real>(weight * behind.factor);
    }
  }

  QL_INLINE MixedView<F> operator()(typename F::View own) const {
    return {own, {{opaque(own.data + offsets_[0])}, {opaque(own.data + offsets_[1])}}, opaque(+factors_)};
  }

 private:
  using Real = typename F::C::Real;

  std::ptrdiff_t offsets_[2];
  Real factors_[2];
};

/// What a hop projects at slice s. It is `mixed` if on_in is not zero.
template <class F, bool mixed>
inline QL_INLINE auto input_of(const abi::FifthTerms& terms, int s) {
  if constexpr (mixed) {
    return MixedInput<F>(terms.s, terms.on_in, s);
  } else {
    return AsStored{};
  }
}

constexpr bool joins_slices(const abi::FifthTerm& term) { return term.factor.hop != 0 || term.ratio != 0; }

/// Sets one slot for each s to a term times these slices, which may be the slots themselves.
///
/// With u = (1 - ratio S)^-1 psi, each slice of u follows from the one behind it. The ring is closed by a first
/// pass, which sums the geometric series for the last slice.
template <class F>
QL_NOINLINE void apply_fifth_term(void* slots, const void* slices, const abi::FifthHop& hop,
                                  const abi::FifthTerm& term) {
  using C = typename F::C;
  using Halves = Blocks<Floating<C>, abi::half_spinor_size>;
  constexpr int n = abi::half_spinor_size;
  double round_trip = 1;
  for (int s = 0; s < hop.depth; ++s) round_trip *= term.ratio;
  const C ratio = C::splat(term.ratio);
  const C own = C::splat(term.factor.diagonal);
  const C carried = C::splat(term.factor.diagonal * term.ratio + term.factor.hop);

  QL_NO_UNROLL for (int chirality = 0; chirality < 2; ++chirality) {
    const C closing = C::splat(-hop.mass[chirality] / (1 + hop.mass[chirality] * round_trip));
    const bool up = rises(hop, chirality);
    const auto s_at = [&](int place) QL_LAMBDA { return up ? place : hop.depth - 1 - place; };
    // S u
    HalfSpinor<C> behind;
    QL_UNROLL for (C& component : behind.at) component = C::splat(0);
    QL_NO_UNROLL for (int place = term.ratio != 0 ? 0 : hop.depth - 1; place < hop.depth; ++place) {
      const Chirality<F> psi(slices, s_at(place), chirality);
      QL_UNROLL for (int k = 0; k < n; ++k) behind[k] = real_madd(ratio, behind[k], psi[k]);
    }
    QL_UNROLL for (C& component : behind.at) component = real_mul(closing, component);
    QL_NO_UNROLL for (int place = 0; place < hop.depth; ++place) {
      const Chirality<F> numbers(slices, s_at(place), chirality);
      auto* const half = Halves::address(slots, 2 * s_at(place) + chirality);
      QL_UNROLL for (int k = 0; k < n; ++k) {
        const C psi = held(numbers[k]);
        store(half + k * Vectors<C>::words, real_madd(carried, behind[k], real_mul(own, psi)));
        behind[k] = real_madd(ratio, behind[k], psi);
      }
    }
  }
}

/// On the slices of one source at one vector.
template <class F>
inline QL_INLINE void diagonal_term_in_s(const abi::MobiusSite& args, std::int64_t row, void* slots) {
  const int depth = args.s.depth;
  apply_fifth_term<F>(slots, Spinors<F>::address(args.in, row * depth), args.s, args.term);
  for (int s = 0; s < depth; ++s) Spinors<F>::write(args.out, row * depth + s, Slots<F>::read(slots, s));
}

template <class F>
void mobius_site(const abi::MobiusSite& args, abi::Range vectors) {
  for (std::int64_t row = vectors.begin * args.sources; row < vectors.end * args.sources; ++row)
    diagonal_term_in_s<F>(args, row, args.scratch.slots);
}

}  // namespace
}  // namespace ql::kernels
