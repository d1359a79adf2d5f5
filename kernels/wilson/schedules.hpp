// Register schedules: the order in which the sixteen terms of the Wilson hopping term are taken, and where
// their sum is kept meanwhile. The formula itself is in hopping_term.hpp. A schedule has:
//
//   Links<F, rows> and lookup          where it wants the links, and when the neighbours are looked up;
//   for_each_term(prefetch, body)      calls body(term) for each term, and prefetch(0 to 7) evenly among them;
//   reconstruct_and_add(term, product) adds a term to the sum, which starts from zero;
//   store(scale)                       leaves scale times the sum in the accumulator given to the constructor.
#pragma once

#include "kernels/stencil/neighbours.hpp"
#include "kernels/wilson/links.hpp"
#include "kernels/wilson/spin.hpp"

namespace ql::kernels {
namespace {

template <class C>
alignas(64) constexpr typename C::Real zero_spinor[Spinors<Floating<C>>::words] = {};

/// Sets a term's two spins of a stored spinor to those of `before`, plus upper(colour) and i^-power
/// lower(colour).
template <class C, class Term, class Upper, class Lower>
inline QL_INLINE void add_in_memory(void* spinor, const void* before, const Term& term, const Upper& upper,
                                    const Lower& lower) {
  const auto old_upper = Spins<C>::view(before, term.spin);
  const auto old_lower = Spins<C>::view(before, term.lower_spin);
  auto* const new_upper = Spins<C>::address(spinor, term.spin);
  auto* const new_lower = Spins<C>::address(spinor, term.lower_spin);
  QL_UNROLL for (int c = 0; c < abi::colours; ++c) {
    store(new_upper + c * Vectors<C>::words, old_upper[c] + upper(c));
    store(new_lower + c * Vectors<C>::words, add_rotated<4 - Term::power>(old_lower[c], lower(c)));
  }
}

/// One direction after another, with the whole sum in registers. This suits 32 vector registers, and a GPU.
/// Taking one spin at a time leaves room for the link, and mixes the loads among the multiply-adds.
template <class C>
class ByDirection {
 public:
  template <class F, int rows>
  using Links = LinksInRegisters<F, rows>;
  static constexpr Lookup lookup = Lookup::each_time;

  template <class Prefetch, class Body, class Wanted = EveryNeighbour>
  static QL_INLINE void for_each_term(const Prefetch& prefetch, const Body& body, const Wanted& wanted = {}) {
    for_each<abi::directions>([&](auto projector) QL_LAMBDA {
      prefetch(projector);
      if (wanted(projector)) [[likely]]
        for_each<2>([&](auto spin) QL_LAMBDA { body(SpinTerm<decltype(projector){}, spin>{}); });
    });
  }

  explicit QL_INLINE ByDirection(void* accumulator) : accumulator_(accumulator) {
    QL_UNROLL for (C& component : sum_.at) component = C::splat(0);
  }

  template <class Term>
  QL_INLINE void reconstruct_and_add(Term /*term*/, const Colours<C>& product) {
    QL_UNROLL for (int c = 0; c < abi::colours; ++c) {
      C& upper = sum_[Term::spin * abi::colours + c];
      C& lower = sum_[Term::lower_spin * abi::colours + c];
      upper = upper + product[c];
      lower = add_rotated<4 - Term::power>(lower, product[c]);
    }
  }

  template <class Scale>
  QL_INLINE Spinor<C> total(const Scale& scale) const {
    Spinor<C> result;
    QL_UNROLL for (int k = 0; k < abi::spinor_size; ++k) result[k] = scaled(scale, sum_[k]);
    return result;
  }
  template <class Scale>
  QL_INLINE void store(const Scale& scale) const {
    Spinors<Floating<C>>::write(accumulator_, 0, total(scale));
  }

 private:
  void* accumulator_;
  Spinor<C> sum_;
};

/// Four passes, one for each upper spin and each half of the axes. A pass adds to only two spins, so its sums
/// never leave the registers. This suits 32 vector registers when many blocks share the links.
template <class C>
class InPasses {
 public:
  template <class F, int rows>
  using Links = LinksOnStack<F, rows>;
  static constexpr Lookup lookup = Lookup::once;

  template <class Prefetch, class Body>
  static QL_INLINE void for_each_term(const Prefetch& prefetch, const Body& body, EveryNeighbour /*all*/ = {}) {
    for_each<2 * abi::directions>([&](auto number) QL_LAMBDA {
      if constexpr (number % 2 == 0) prefetch(number / 2);
      constexpr int pass = number / per_pass;
      body(SpinTerm<pass / 2 * per_pass + number % per_pass, pass % 2>{});
    });
  }

  explicit QL_INLINE InPasses(void* accumulator) : accumulator_(accumulator) {}

  template <class Term>
  QL_INLINE void reconstruct_and_add(Term /*term*/, const Colours<C>& product) {
    if constexpr (Term::projector == per_pass) {
      upper_ = Spins<C>::read(accumulator_, Term::spin);
      lower_ = Spins<C>::read(accumulator_, Term::lower_spin);
    }
    QL_UNROLL for (int c = 0; c < abi::colours; ++c) {
      upper_[c] = Term::projector == 0 ? product[c] : upper_[c] + product[c];
      lower_[c] = add_rotated<4 - Term::power>(Term::projector == 0 ? C::splat(0) : lower_[c], product[c]);
    }
    if constexpr (Term::projector % per_pass == per_pass - 1) {
      Spins<C>::write(accumulator_, Term::spin, upper_);
      Spins<C>::write(accumulator_, Term::lower_spin, lower_);
    }
  }

  QL_INLINE void store(Unit /*scale*/) const {}

 private:
  static constexpr int per_pass = 4;

  void* accumulator_;
  Colours<C> upper_, lower_;
};

/// The pass of InPasses, as a table for a loop. Each of its axes gives a pair of terms with opposite powers of
/// i. The powers are 3 and 1 on one axis, and 2 and 0 on the other. Everything else that differs between the
/// passes is an address, so the same instructions can serve all four.
struct PassOfPairs {
  constexpr PassOfPairs(int first_axis, int upper_spin)
      : spin(upper_spin), lower_spin(gamma_entry(first_axis, upper_spin).column) {
    for (int projector = 2 * first_axis; projector < 2 * first_axis + 4; ++projector)
      projector_of_power[signed_gamma(projector, upper_spin).power % 4] = projector;
  }

  std::ptrdiff_t spin, lower_spin;
  std::ptrdiff_t projector_of_power[4] = {};
};
constexpr PassOfPairs passes_of_pairs[] = {{0, 0}, {0, 1}, {2, 0}, {2, 1}};

/// Like a SpinTerm, but only its power of i is known at compile time.
template <int power_of_i>
struct TermOfPair {
  static constexpr int power = power_of_i;
  static constexpr bool follows_opposite = power < 2;
  std::ptrdiff_t projector, spin, lower_spin;
  bool in_first_passes;  ///< Whether it belongs to x or y, before which nothing has been added to its spins.
};

/// Unrolled, the two halves of the fused Schur sweep would not fit in a core's cache of decoded instructions.
enum class Passes { unrolled, looped };

/// One spin of both directions of an axis at a time, with the sum in memory. This suits 16 vector registers,
/// which hold neither a link nor a sum.
template <class C, Passes passes>
class InPairs {
 public:
  template <class F, int rows>
  using Links = LinksOnStack<F, rows>;
  static constexpr Lookup lookup = Lookup::once;

  /// Projectors may be left out only by a body that does not call reconstruct_and_add.
  template <class Prefetch, class Body, class Wanted = EveryNeighbour>
  static QL_INLINE void for_each_term(const Prefetch& prefetch, const Body& body, const Wanted& wanted = {}) {
    const auto run_pass = [&](int number) QL_LAMBDA {
      const PassOfPairs& pass = passes_of_pairs[number];
      for_each<4>([&](auto place) QL_LAMBDA {
        if constexpr (place % 2 == 0) prefetch(2 * number + place / 2);
        constexpr int power = 3 - place / 2 - 2 * (place % 2);
        const std::ptrdiff_t projector = pass.projector_of_power[power];
        if (wanted(projector)) [[likely]]
          body(TermOfPair<power>{projector, pass.spin, pass.lower_spin, number < 2});
      });
    };
    if constexpr (passes == Passes::looped) {
      QL_CPU_NO_UNROLL for (int number = 0; number < 4; ++number) run_pass(number);
    } else {
      for_each<4>(run_pass);
    }
  }

  explicit QL_INLINE InPairs(void* accumulator) : accumulator_(accumulator) {}

  template <int power>
  QL_INLINE void reconstruct_and_add(const TermOfPair<power>& term, const Colours<C>& product) {
    if constexpr (TermOfPair<power>::follows_opposite) {
      add_in_memory<C>(
          accumulator_, power == 1 && term.in_first_passes ? zero_spinor<C> : accumulator_, term,
          [&](int c) QL_LAMBDA { return product[c] + opposite_[c]; },
          [&](int c) QL_LAMBDA { return product[c] - opposite_[c]; });
    } else {
      opposite_ = product;
    }
  }

  QL_INLINE Spinor<C> total(Unit /*scale*/) const { return Spinors<Floating<C>>::read(accumulator_, 0); }
  QL_INLINE void store(Unit /*scale*/) const {}

 private:
  void* accumulator_;
  Colours<C> opposite_;
};

/// The schedule that a target uses for each kind of sweep.
template <class C>
struct Schedules {
  using OneBlock = ByDirection<C>;
  using ManyBlocks = InPasses<C>;
  using Fused = ByDirection<C>;
};
template <FewRegisters C>
struct Schedules<C> {
  using OneBlock = InPairs<C, Passes::unrolled>;
  using ManyBlocks = InPairs<C, Passes::unrolled>;
  using Fused = InPairs<C, Passes::looped>;
};

}  // namespace
}  // namespace ql::kernels
