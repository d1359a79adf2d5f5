// The 16-bit format of abi::Precision::i16, with the interface of Floating.
//
// Both parts of a number share one word, so that unpacking needs a shift and two conversions but no shuffle,
// and AVX-512F has all of them. It is written in the compiler's own vectors and asks nothing more of a target.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

template <class Complex>
struct FixedPoint {
  using C = Complex;
  using Word = std::uint32_t;
  static constexpr bool is_floating = false;
  static constexpr int per_load = items_per_load<C, Word>;

  static constexpr std::ptrdiff_t words(std::ptrdiff_t n) { return n + 1; }

 private:
  using Floats = typename C::Parts;
  using Words = Lanes<Word, (Threaded<C> ? 1 : C::lanes)>;
  using Integers = Lanes<std::int32_t, (Threaded<C> ? 1 : C::lanes)>;

  static QL_INLINE Words load(const Word* from) {
    if constexpr (Threaded<C>) {
      return from[C::Target::lane()];
    } else {
      Words words;
      __builtin_memcpy(&words, from, sizeof words);
      return words;
    }
  }
  static QL_INLINE void store(Word* to, Words words) {
    if constexpr (Threaded<C>) {
      to[C::Target::lane()] = words;
    } else {
      __builtin_memcpy(to, &words, sizeof words);
    }
  }
  static QL_INLINE Words lane_numbers() {
    if constexpr (Threaded<C>) {
      return C::Target::lane();
    } else {
      Word numbers[C::lanes];
      QL_UNROLL for (int lane = 0; lane < C::lanes; ++lane) numbers[lane] = lane;
      return load(numbers);
    }
  }

  static QL_INLINE C number(Words word) {
    return C::from_parts(converted<Floats>(__builtin_bit_cast(Integers, word)),
                         converted<Floats>(__builtin_bit_cast(Integers, word << 16)));
  }
  static QL_INLINE C scale_of(Words word) { return C::from_parts(__builtin_bit_cast(Floats, word), Floats{}); }

  /// Finds the scale of a block, and then rounds its numbers.
  class Encoder {
   public:
    /// Magnitudes are compared by their bits. A NaN then counts as the largest, and so makes the scale NaN too.
    QL_INLINE void include(C a) {
      const auto magnitude = [](Floats x) QL_LAMBDA { return __builtin_bit_cast(Words, x) & 0x7fffffffU; };
      largest_ = larger(largest_, larger(magnitude(real_parts(a)), magnitude(imaginary_parts(a))));
    }

    QL_INLINE Words settle_scale() {
      // The largest number is stored as 32766, two short of 2^15, to leave room for rounding.
      constexpr float full = 32766 * 65536.F;
      // A block whose numbers are all below `least` gets the scale of `least`, which is still a normal float.
      const auto least = __builtin_bit_cast(Words, Floats{} + 0x1p-90F);
      const auto largest = __builtin_bit_cast(Floats, larger(largest_, least));
      inverse_ = full / largest;
      return __builtin_bit_cast(Words, largest_ == 0 ? Floats{} : largest * (1 / full));
    }

    QL_INLINE Words word(C a) const {
      const auto rounded = [&](Floats x) QL_LAMBDA {
        return __builtin_bit_cast(Words, converted<Integers>(x * inverse_)) + 0x8000U;
      };
      const Words low = rounded(imaginary_parts(a)) >> 16;
      return ((rounded(real_parts(a)) - low) & 0xffff0000U) | low;
    }

   private:
    static QL_INLINE Words larger(Words a, Words b) { return a > b ? a : b; }

    Words largest_{};
    Floats inverse_{};
  };

 public:
  struct Unscaled {
    const Word* data;
    [[no_unique_address]] Access<C> access{};

    QL_INLINE C operator[](int k) const {
      if constexpr (Threaded<C>) {
        return number(access.template read<Word>(data, k));
      } else {
        return number(load(data + std::ptrdiff_t{k} * C::lanes));
      }
    }
  };

  struct View {
    const Word* data;
    [[no_unique_address]] Access<C> access{};

    QL_INLINE C operator[](int k) const { return scaled(scale(), unscaled_at(k)); }
    QL_INLINE C unscaled_at(int k) const { return Unscaled{data + C::lanes, access}[k]; }
    QL_INLINE Unscaled unscaled(std::ptrdiff_t first = 0) const {
      return {opaque(data + words(access.passed(first)) * C::lanes), access.from(first)};
    }
    QL_INLINE C scale() const {
      if constexpr (Threaded<C>) {
        return scale_of(data[access.lane]);
      } else {
        return scale_of(load(data));
      }
    }
  };

  template <int width = 1, int n>
  static QL_INLINE void write(Word* to, const Values<C, n>& values, int stride = C::lanes) {
    Encoder encoder;
    QL_UNROLL for (int k = 0; k < n; ++k) encoder.include(values[k]);
    store(to, encoder.settle_scale());
    if constexpr (width > 1) {
      write_side_by_side<C, width, n>(to + C::lanes, [&](int k) QL_LAMBDA { return encoder.word(values[k]); });
    } else {
      QL_UNROLL for (int k = 0; k < n; ++k) store(to + words(k) * stride, encoder.word(values[k]));
    }
  }
  template <class Number>
  static QL_INLINE void write(Word* to, int n, const Number& number_at,
                              [[maybe_unused]] Access<C> access = {}) {
    Encoder encoder;
    for (int k = 0; k < n; ++k) encoder.include(number_at(k));
    store(to, encoder.settle_scale());
    for (int k = 0; k < n; ++k) {
      if constexpr (Threaded<C>) {
        access.write(to + C::lanes, k, encoder.word(number_at(k)));
      } else {
        store(to + words(k) * C::lanes, encoder.word(number_at(k)));
      }
    }
  }

  template <int n>
  static QL_INLINE Values<C, n> read_packed(const Word* from, int count, std::ptrdiff_t first) {
    // The lanes past `count` hold other words, which must not be taken for floats.
    const C scale = scale_of(lane_numbers() < static_cast<Word>(count) ? load(from) : Words{});
    Values<C, n> values;
    QL_UNROLL for (int k = 0; k < n; ++k) values[k] =
        scaled(scale, number(load(from + words(first + k) * count)));
    return values;
  }
  template <int n>
  static QL_INLINE void write_packed(Word* to, const Values<C, n>& values, int count) {
    if constexpr (Threaded<C>) {
      if (C::Target::lane() < count) write(to, values, count);
    } else if (count == C::lanes) {
      write(to, values);
    } else {
      Word whole[words(n)][C::lanes];
      write(whole[0], values);
      for (std::ptrdiff_t k = 0; k < words(n); ++k)
        __builtin_memcpy(to + k * count, whole[k], count * sizeof(Word));
    }
  }
};

}  // namespace
}  // namespace ql::kernels
