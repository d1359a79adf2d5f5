// The terms of domain-wall fermions that act on s alone. They are functions of S, which moves one chirality up
// and the other down.
#pragma once

#include "kernels/abi/mobius.hpp"
#include "kernels/wilson/hopping_term.hpp"

namespace ql::kernels {
namespace {

inline QL_INLINE bool rises(const abi::FifthHop& hop, int chirality) {
  return hop.upper_rises == (chirality == 0);
}

/// One chirality of S psi at s is `factor` times that of psi at s + `step`.
struct ShiftInS {
  QL_INLINE ShiftInS(const abi::FifthHop& hop, int s, int chirality) : step(rises(hop, chirality) ? -1 : 1) {
    if (s + step >= 0 && s + step < hop.ls) return;
    step *= 1 - hop.ls;
    factor = -hop.mass[chirality];
  }

  int step;
  double factor = 1;
};

/// A view of (1 + weight S) psi at one s. That spinor is never stored: each number is computed when a projector
/// asks for it.
template <class F>
struct MixedView {
  using C = typename F::C;

  QL_INLINE C operator[](int index) const {
    const int k = first + index;
    const int chirality = k / abi::half_spinor_size;
    const C factor = scaled(shifted[chirality].scale(), C::splat(factors[chirality]));
    return real_madd(factor, shifted[chirality].unscaled_at(k), own[k]);
  }
  QL_INLINE MixedView unscaled(int later) const {
    return {own, {shifted[0], shifted[1]}, factors, first + later};
  }
  QL_INLINE Unit scale() const { return {}; }

  typename F::View own, shifted[2];
  const typename C::Real* factors;
  int first = 0;
};

/// Turns a view of psi at s into a MixedView.
template <class F>
class MixedInput {
 public:
  QL_INLINE MixedInput(const abi::FifthHop& hop, double weight, int s) {
    QL_UNROLL for (int chirality = 0; chirality < 2; ++chirality) {
      const ShiftInS shifted(hop, s, chirality);
      offsets_[chirality] = shifted.step * Spinors<F>::words;
      factors_[chirality] = static_cast<Real>(weight * shifted.factor);
    }
  }

  QL_INLINE MixedView<F> operator()(typename F::View own) const {
    return {own,
            {{opaque(own.data + offsets_[0]), own.access}, {opaque(own.data + offsets_[1]), own.access}},
            opaque(+factors_)};
  }

 private:
  using Real = typename F::C::Real;

  std::ptrdiff_t offsets_[2];
  Real factors_[2];
};

/// The input of the hopping term at slice s. It is `mixed` if on_in is not zero.
template <class F, bool mixed>
inline QL_INLINE auto input_of(const abi::FifthTerms& terms, int s) {
  if constexpr (mixed) {
    return MixedInput<F>(terms.s, terms.on_in, s);
  } else {
    return AsStored{};
  }
}

constexpr bool joins_slices(const abi::FifthTerm& term) { return term.factor.hop != 0 || term.ratio != 0; }

/// Sets one piece of each of Ls spinors to a term times psi(s). A piece has n numbers of one chirality, in the
/// precision of the arithmetic, and psi may read the same memory.
///
/// With u = (1 - ratio S)^-1 psi, each slice of u follows from the one behind it. The ring is closed by a first
/// pass, which sums the geometric series for the last slice.
template <class C, int n, class Slices>
inline QL_INLINE void apply_fifth_term_to_piece(void* spinors, int piece, const Slices& psi,
                                                const abi::FifthHop& hop, const abi::FifthTerm& term) {
  const int chirality = piece * n / abi::half_spinor_size;
  double round_trip = 1;
  for (int s = 0; s < hop.ls; ++s) round_trip *= term.ratio;
  const C closing = C::splat(-hop.mass[chirality] / (1 + hop.mass[chirality] * round_trip));
  const C ratio = C::splat(term.ratio);
  const C own = C::splat(term.factor.diagonal);
  const C carried = C::splat(term.factor.diagonal * term.ratio + term.factor.hop);
  const bool up = rises(hop, chirality);
  const auto s_at = [&](int place) QL_LAMBDA { return up ? place : hop.ls - 1 - place; };
  // S u
  Values<C, n> shifted;
  QL_UNROLL for (C& component : shifted.at) component = C::splat(0);
  QL_CPU_NO_UNROLL for (int place = term.ratio != 0 ? 0 : hop.ls - 1; place < hop.ls; ++place) {
    const auto numbers = psi(s_at(place));
    QL_UNROLL for (int k = 0; k < n; ++k) shifted[k] = real_madd(ratio, shifted[k], numbers[k]);
  }
  QL_UNROLL for (C& component : shifted.at) component = real_mul(closing, component);
  QL_CPU_NO_UNROLL for (int place = 0; place < hop.ls; ++place) {
    const auto numbers = psi(s_at(place));
    auto* const to = Vectors<C>::address(spinors, s_at(place) * abi::spinor_size + piece * n);
    QL_UNROLL for (int k = 0; k < n; ++k) {
      const C number = held(numbers[k]);
      store(to + k * Vectors<C>::words, real_madd(carried, shifted[k], real_mul(own, number)));
      shifted[k] = real_madd(ratio, shifted[k], number);
    }
  }
}

/// Writes factor hopping_term(chirality) + on_x x for slice s, which is this block of the fields. If on_x holds
/// an inverse, `row_of_x` must hold its product with all the slices of x.
template <class F, class HoppingTerm>
inline QL_INLINE void write_slice(const abi::MobiusDslash& args, std::int64_t block, int s, double factor,
                                  const HoppingTerm& hopping_term, void* to, const void* row_of_x) {
  using C = typename F::C;
  constexpr int n = abi::half_spinor_size;
  const abi::Output& output = args.output;
  const abi::FifthTerm& on_x = args.terms.on_x;
  write_by_chirality<F>(to, 0, false, [&](int chirality) QL_LAMBDA {
    const auto hopped = hopping_term(chirality);
    HalfSpinor<C> sum;
    QL_UNROLL for (int k = 0; k < n; ++k) sum[k] = real_mul(C::splat(factor), hopped[k]);
    const auto add = [&](double weight, std::int64_t from) QL_LAMBDA {
      if (weight != 0) Chirality<F>(output.x, from, chirality).add_to(sum, weight);
    };
    if (on_x.ratio != 0) {
      const Chirality<Floating<C>> x(row_of_x, s, chirality);
      QL_UNROLL for (int k = 0; k < n; ++k) sum[k] = sum[k] + x[k];
    } else if (output.x != nullptr) {
      const ShiftInS shift(args.terms.s, s, chirality);
      add(on_x.factor.diagonal, block);
      add(on_x.factor.hop * shift.factor, block + shift.step);
    }
    return sum;
  });
}

template <class F>
QL_DEVICE void mobius_pack(const abi::MobiusPack& args, abi::Range records) {
  pack_face<F, abi::half_spinor_size>(args.face, records, [&](std::int64_t block) QL_LAMBDA {
    const MixedInput<F> input(args.s, args.on_in, static_cast<int>(block % args.s.ls));
    return half_spinor<typename F::C>(args.face.projector, input(Spinors<F>::view(args.face.field, block)));
  });
}

}  // namespace
}  // namespace ql::kernels
