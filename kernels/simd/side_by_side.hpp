// Wide loads on a GPU. One of its threads holds a single lane, and draws the most bandwidth if it loads 16
// bytes at a time. So in the blocks that a Dslash reads, several consecutive numbers of one lane lie side by
// side: [number / width][lane][number % width]. On a CPU the width is always one.
#pragma once

#include <cstddef>

#include "kernels/abi/staggered.hpp"
#include "kernels/simd/lanes.hpp"

namespace ql::kernels {
namespace {

/// The width of a block of n numbers, if `per_load` of them make a load. Only with three colours does the size
/// of a block say what it holds. A colour vector is too short to be cut into such loads.
constexpr int width_of_block(int per_load, int n) {
  const bool holds_links = n == abi::directions * abi::fewest_rows * abi::colours ||
                           n == abi::directions * abi::matrix_size || n == abi::compressed_staggered_links;
  return abi::colours == 3 && (n == abi::spinor_size || n == abi::clover_size || holds_links) ? per_load : 1;
}

template <class C, class Item>
constexpr int items_per_load = Threaded<C> ? 16 / sizeof(Item) : 1;

template <class Item, int width>
struct alignas(width * sizeof(Item)) SideBySide {
  Item at[width];
};

/// What a view must know besides the address of its block. A CPU needs nothing.
template <class C>
struct Access {
  Access() = default;
  explicit QL_INLINE Access(int /*width*/) {}

  QL_INLINE std::ptrdiff_t passed(std::ptrdiff_t first) const { return first; }
  QL_INLINE Access from(std::ptrdiff_t /*first*/) const { return {}; }
};

/// The members are nearly always known to the compiler, which then joins the loads of neighbouring numbers.
template <Threaded C>
struct Access<C> {
  Access() = default;
  explicit QL_INLINE Access(int numbers) : width(numbers) {}

  /// To begin at number `first`, a view moves its address on by passed(first) numbers, and takes the access
  /// from(first).
  QL_INLINE std::ptrdiff_t passed(std::ptrdiff_t first) const { return (skipped + first) & -width; }
  QL_INLINE Access from(std::ptrdiff_t first) const {
    Access later = *this;
    later.skipped = static_cast<int>(skipped + first) & (width - 1);
    return later;
  }

  template <class Item>
  QL_INLINE Item read(const void* block, int k) const {
    const Item* const first = static_cast<const Item*>(block) + passed(k) * C::lanes + lane * width;
    if (width == 1) return *first;
    return one_of<items_per_load<C, Item>>(first, from(k).skipped);
  }
  template <class Item>
  QL_INLINE void write(void* block, int k, Item item) const {
    static_cast<Item*>(block)[passed(k) * C::lanes + lane * width + from(k).skipped] = item;
  }

  int width = 1, skipped = 0;
  /// A thread that wants another lane's numbers loads them itself, which saves a shuffle for each.
  int lane = C::Target::lane();

 private:
  template <int n, class Item>
  static QL_INLINE Item one_of(const Item* first, int which) {
    // nvcc joins the loads only if it is told of the alignment, and all of them are asked for.
    const auto all =
        *static_cast<const SideBySide<Item, n>*>(__builtin_assume_aligned(first, n * sizeof(Item)));
    Item item = all.at[0];
    QL_UNROLL for (int i = 1; i < n; ++i) if (i == which) item = all.at[i];
    return item;
  }
};

/// Writes item(0) to item(n - 1) in this thread's lane of a block.
template <Threaded C, int width, int n, class ItemOf>
inline QL_INLINE void write_side_by_side(void* block, const ItemOf& item) {
  using Items = SideBySide<decltype(item(0)), width>;
  QL_UNROLL for (int k = 0; k < n / width; ++k) {
    Items items;
    QL_UNROLL for (int i = 0; i < width; ++i) items.at[i] = item(k * width + i);
    static_cast<Items*>(block)[k * C::lanes + C::Target::lane()] = items;
  }
}

}  // namespace
}  // namespace ql::kernels
