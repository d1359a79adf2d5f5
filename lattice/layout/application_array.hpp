// Where each number lies in a host's array, whatever it means.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/abi/backend.hpp"
#include "lattice/layout/site_order.hpp"

namespace ql {

/// An array of complex numbers has four indices: the site; the slot, which is the field or the direction; the
/// row, which is the spin of a spinor; and the column, which is its colour. Domain walls add s.
struct ArrayLayout {
  static constexpr int site = 0, slot = 1, row = 2, column = 3, indices = 4;

  abi::Precision precision = abi::Precision::f64;
  SiteOrder sites{};
  /// The slowest first.
  std::array<int, indices> order{slot, site, row, column};
  /// In bytes, by index. Where one is 0, that index follows on the next faster one without a gap.
  std::array<std::int64_t, indices> strides{};
  /// Whether the host passes a list of pointers: one for each slot, or parity, or both with parity fastest.
  bool separate_slots = false, separate_parities = false;

  /// Whether s is the next slower index than the site, or the next faster.
  bool s_outside = false;
  std::int64_t s_stride = 0;
  /// Whether each s has its pointers too, between the slot and the parity.
  bool separate_s = false;
};

/// The rows and columns of one slot at one site.
template <class Real>
class ApplicationNumbers {
 public:
  ApplicationNumbers(std::byte* first, const std::ptrdiff_t* offsets) : first_(first), offsets_(offsets) {}

  std::complex<double> operator[](int k) const { return at(k); }
  void set(int k, std::complex<double> value) const { at(k) = std::complex<Real>(value); }

 private:
  std::complex<Real>& at(int k) const { return *reinterpret_cast<std::complex<Real>*>(first_ + offsets_[k]); }

  std::byte* first_;
  const std::ptrdiff_t* offsets_;
};

/// Owns no data. Whether the array may be written is the caller's business.
class ApplicationArray {
 public:
  struct Shape {
    Sites sites;
    int slots, rows;
    int depth = 1;
  };

  /// Refuses a null pointer, and strides that would put two numbers in one place. Errors call it `name`.
  ApplicationArray(const Geometry& geometry, const ArrayLayout& layout, const Shape& shape, const void* data,
                   std::string_view name);

  const std::string& name() const { return name_; }
  abi::Precision precision() const { return precision_; }

  template <class Real>
  ApplicationNumbers<Real> numbers(const Coord& x, int slot, int s = 0) const {
    return {address(x, slot, s), offsets_.data()};
  }

  /// The order of a field's vectors jumps about in the array, which the hardware cannot foresee.
  // Unless it is inlined, GCC drops a call that only prefetches.
  [[gnu::always_inline]] void prefetch(const Coord& x, int slot, int s = 0) const {
    const std::byte* const first = address(x, slot, s);
    for (const std::ptrdiff_t offset : lines_) __builtin_prefetch(first + offset);
  }

  /// For an array that is written: refuses separate pointers that lead to the same numbers.
  void require_distinct() const;
  /// Whether they have a number in common. Arrays may interleave, as members of one struct per site do.
  bool overlaps(const ApplicationArray& other) const;
  /// Of two arrays in one layout and with equal counts.
  bool is_same(const ApplicationArray& other) const { return blocks_ == other.blocks_; }

 private:
  /// An index within a block.
  struct Run {
    std::int64_t stride, count;
  };

  std::byte* address(const Coord& x, int slot, int s) const {
    return blocks_[slot * blocks_per_slot_ + s * blocks_per_s_ + parity_blocks_[parity_of(x)]] +
           positions_(x) * site_stride_ + slot * slot_stride_ + s * s_stride_;
  }
  void take_blocks(const void* data, std::size_t count, bool separate);
  bool blocks_overlap(const std::byte* mine, const ApplicationArray& other, const std::byte* theirs) const;

  std::string name_;
  abi::Precision precision_;
  SitePositions positions_;
  /// What each of the host's pointers points to.
  std::vector<std::byte*> blocks_;
  std::size_t blocks_per_slot_ = 0, blocks_per_s_ = 0;
  /// By the parity of local coordinates.
  std::array<std::size_t, 2> parity_blocks_{};
  std::int64_t site_stride_ = 0, slot_stride_ = 0, s_stride_ = 0;
  /// The widest first.
  std::array<Run, ArrayLayout::indices + 1> runs_{};
  std::int64_t block_bytes_ = 0;
  /// Of a slot's numbers, and of one byte in each cache line that they can touch.
  std::vector<std::ptrdiff_t> offsets_, lines_;
};

}  // namespace ql
