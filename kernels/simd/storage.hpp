// Fields in memory: how a block of complex vectors is found, read and written.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/simd/side_by_side.hpp"

namespace ql::kernels {
namespace {

/// n complex vectors in registers, or as many of them as fit.
template <class C, int n>
struct Values {
  C at[n];
  QL_INLINE C& operator[](int k) { return at[k]; }
  QL_INLINE const C& operator[](int k) const { return at[k]; }
};

template <class C>
using Spinor = Values<C, abi::spinor_size>;
template <class C>
using HalfSpinor = Values<C, abi::half_spinor_size>;
template <class C>
using Colours = Values<C, abi::colours>;
template <class C>
using Matrix = Values<C, abi::matrix_size>;

/// The scale of a format that has none.
struct Unit {};
template <class C>
inline QL_INLINE C scaled(Unit /*scale*/, C a) {
  return a;
}
template <class C>
inline QL_INLINE C scaled(C scale, C a) {
  return real_mul(scale, a);
}

/// The floating-point format, in which numbers are stored in the precision of the arithmetic. The 16-bit format
/// is in kernels/simd/fixed_point.hpp.
template <class Complex>
struct Floating {
  using C = Complex;
  using Word = typename C::Real;
  static constexpr bool is_floating = true;
  static constexpr int per_load = items_per_load<C, Pair<Word>>;

  /// The number of words that a block of n complex numbers takes in each lane.
  static constexpr std::ptrdiff_t words(std::ptrdiff_t n) { return 2 * n; }

  /// Loads each number when it is asked for, which leaves the registers to the arithmetic.
  struct View {
    const Word* data;
    [[no_unique_address]] Access<C> access{};

    QL_INLINE C operator[](int k) const {
      if constexpr (Threaded<C>) {
        const auto number = access.template read<Pair<Word>>(data, k);
        return {number.re, number.im};
      } else {
        return C::load(data + words(k) * C::lanes);
      }
    }
    /// A linear function of the numbers can take them unscaled, and scale its fewer results.
    QL_INLINE View unscaled(std::ptrdiff_t first = 0) const {
      return {opaque(data + words(access.passed(first)) * C::lanes), access.from(first)};
    }
    QL_INLINE C unscaled_at(int k) const { return (*this)[k]; }
    QL_INLINE Unit scale() const { return {}; }
  };

  template <int width = 1, int n>
  static QL_INLINE void write(Word* to, const Values<C, n>& values) {
    if constexpr (width > 1) {
      write_side_by_side<C, width, n>(to,
                                      [&](int k) QL_LAMBDA { return Pair<Word>{values[k].re, values[k].im}; });
    } else {
      QL_UNROLL for (int k = 0; k < n; ++k) store(to + words(k) * C::lanes, values[k]);
    }
  }
  /// If `streaming` is set, the stores bypass the caches of a CPU.
  template <int width = 1, int n>
  static QL_INLINE void write(Word* to, const Values<C, n>& values, bool streaming) {
    if (streaming && !Threaded<C>) {
      QL_UNROLL for (int k = 0; k < n; ++k) stream(to + words(k) * C::lanes, values[k]);
    } else {
      write<width>(to, values);
    }
  }
  /// Writes number(0) to number(n - 1), for a block whose size is known only at run time.
  template <class Number>
  static QL_INLINE void write(Word* to, int n, const Number& number, [[maybe_unused]] Access<C> access = {}) {
    for (int k = 0; k < n; ++k) {
      const C value = number(k);
      if constexpr (Threaded<C>) {
        access.write(to, k, Pair<Word>{value.re, value.im});
      } else {
        store(to + words(k) * C::lanes, value);
      }
    }
  }

  /// Reads n numbers, from number `first` on, of a block that holds only `count` lanes and may lie at any
  /// address.
  template <int n>
  static QL_INLINE Values<C, n> read_packed(const Word* from, int count, std::ptrdiff_t first) {
    Values<C, n> values;
    QL_UNROLL for (int k = 0; k < n; ++k) values[k] = C::load_packed(from + words(first + k) * count, count);
    return values;
  }
  template <int n>
  static QL_INLINE void write_packed(Word* to, const Values<C, n>& values, int count) {
    QL_UNROLL for (int k = 0; k < n; ++k) store_packed(to + words(k) * count, values[k], count);
  }
};

/// Returns n numbers of a view, from number `first` on.
template <int n, class View>
inline QL_INLINE auto numbers_of(const View& view, std::ptrdiff_t first = 0) {
  const auto numbers = view.unscaled(first);
  Values<decltype(numbers[0]), n> values;
  QL_UNROLL for (int k = 0; k < n; ++k) values[k] = scaled(view.scale(), numbers[k]);
  return values;
}

/// A field in format F, as an array of blocks of n complex vectors.
template <class F, int n, int side_by_side = width_of_block(F::per_load, n)>
struct Blocks {
  using C = typename F::C;
  using Word = typename F::Word;
  static constexpr int width = side_by_side;
  static constexpr std::ptrdiff_t words = F::words(n) * C::lanes;
  static constexpr std::size_t bytes = words * sizeof(Word);

  static QL_INLINE const Word* address(const void* field, std::int64_t block) {
    return opaque(static_cast<const Word*>(field) + block * words);
  }
  static QL_INLINE Word* address(void* field, std::int64_t block) {
    return opaque(static_cast<Word*>(field) + block * words);
  }

  static QL_INLINE typename F::View view(const void* field, std::int64_t block) {
    return {address(field, block), Access<C>(width)};
  }

  static QL_INLINE Values<C, n> read(const void* field, std::int64_t block) {
    return numbers_of<n>(view(field, block));
  }

  static QL_INLINE void write(void* field, std::int64_t block, const Values<C, n>& values) {
    F::template write<width>(address(field, block), values);
  }
};

template <class F>
using Spinors = Blocks<F, abi::spinor_size>;
template <class F>
using Clovers = Blocks<F, abi::clover_size>;
/// Spinors in the precision of the arithmetic, in which sums are collected.
template <class F>
using Accumulators = Spinors<Floating<typename F::C>>;
template <class C>
using Vectors = Blocks<Floating<C>, 1>;
template <class C>
using Spins = Blocks<Floating<C>, abi::colours>;
template <class C>
using Matrices = Blocks<Floating<C>, abi::matrix_size>;

/// One chirality of a stored spinor. Like a view, it loads each number when it is asked for.
template <class F>
class Chirality {
 public:
  QL_INLINE Chirality(const void* field, std::int64_t block, int chirality)
      : Chirality(Spinors<F>::view(field, block), chirality) {}

  QL_INLINE typename F::C operator[](int k) const { return scaled(scale_, half_[k]); }

  QL_INLINE void add_to(HalfSpinor<typename F::C>& sum, double weight) const {
    const auto factor = scaled(scale_, F::C::splat(weight));
    QL_UNROLL for (int k = 0; k < abi::half_spinor_size; ++k) sum[k] = real_madd(factor, half_[k], sum[k]);
  }

 private:
  using View = typename F::View;

  QL_INLINE Chirality(View spinor, int chirality)
      : scale_(spinor.scale()), half_(spinor.unscaled(chirality * abi::half_spinor_size)) {}

  decltype(View{}.scale()) scale_;
  decltype(View{}.unscaled()) half_;
};

/// Writes a spinor from half_of(chirality): one chirality at a time fits in the registers. The 16-bit format
/// needs both chiralities to find its scale, and never uses streaming stores.
template <class F, class HalfOf>
inline QL_INLINE void write_by_chirality(void* field, std::int64_t block, bool streaming,
                                         const HalfOf& half_of) {
  using C = typename F::C;
  constexpr int n = abi::half_spinor_size;
  Spinor<C> whole;
  QL_CPU_NO_UNROLL for (int chirality = 0; chirality < 2; ++chirality) {
    const HalfSpinor<C> half = half_of(chirality);
    if constexpr (F::is_floating) {
      F::template write<Spinors<F>::width>(Blocks<F, n>::address(field, 2 * block + chirality), half,
                                           streaming);
    } else {
      QL_UNROLL for (int k = 0; k < n; ++k) whole[chirality * n + k] = half[k];
    }
  }
  if constexpr (!F::is_floating) Spinors<F>::write(field, block, whole);
}

}  // namespace
}  // namespace ql::kernels
