// Describes where each number lies in an application's array, whether the array holds spinors or links.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/abi/layout.hpp"
#include "lattice/layout/site_order.hpp"

namespace ql {

/// An array of complex numbers has four indices: site, slot, row and column. The slot numbers the fields of a
/// spinor array, or the directions of a link array. For a spinor, the row is the spin and the column is the
/// colour. Domain-wall fields have s as a fifth index.
struct ArrayLayout {
  static constexpr int site = 0, slot = 1, row = 2, column = 3, indices = 4;

  abi::Precision precision = abi::Precision::f64;
  SiteOrder sites{};
  /// The order of the indices, the slowest first.
  std::array<int, indices> order{slot, site, row, column};
  /// The stride of each index, in bytes. A stride of 0 means that the index follows the next faster one without
  /// a gap.
  std::array<std::int64_t, indices> strides{};
  /// Whether the application passes a list of pointers, with one for each slot or for each parity. If both are
  /// set, the parity runs fastest in the list.
  bool separate_slots = false, separate_parities = false;

  /// If true, s is the next slower index than the site. Otherwise it is the next faster.
  bool s_outside = false;
  std::int64_t s_stride = 0;
  /// Whether each s has its own pointers too. In the list, s runs faster than the slot and slower than the
  /// parity.
  bool separate_s = false;
};

/// A view of an application's array, which owns no data. The caller must know whether the array may be written.
class ApplicationArray {
 public:
  struct Shape {
    Sites sites;
    int slots, rows;
    int ls = 1;
  };

  /// Refuses a null pointer, and strides that would put two numbers in one place. Error messages call the array
  /// `name`. If a device is given, the array may be in its memory.
  ApplicationArray(const Geometry& geometry, const ArrayLayout& layout, const Shape& shape, const void* data,
                   std::string_view name, const abi::Device* device = nullptr);

  const std::string& name() const { return name_; }
  abi::Precision precision() const { return precision_; }
  bool is_on_device() const { return is_on_device_; }

  /// The array as the layout kernels take it. It points into this object.
  abi::ApplicationArray for_kernels() const;

  /// Refuses separate pointers that lead to the same numbers. Call this for an array that will be written.
  void require_distinct() const;
  /// Whether the two arrays have a number in common. They may interleave without overlapping, as members of one
  /// struct per site do, provided that their strides are equal.
  bool overlaps(const ApplicationArray& other) const;
  /// Whether both are the same array. They must have the same layout and the same counts.
  bool is_same(const ApplicationArray& other) const { return blocks_ == other.blocks_; }

 private:
  /// The stride in bytes and the range of one index within a block.
  struct Run {
    std::int64_t stride, count;
  };

  void take_blocks(const void* data, std::size_t count, bool separate);
  void find_holder(const abi::Device& device);
  bool blocks_overlap(const std::byte* mine, const ApplicationArray& other, const std::byte* theirs) const;

  std::string name_;
  abi::Precision precision_;
  bool is_on_device_ = false;
  /// What for_kernels returns, apart from its pointers into this object.
  abi::ApplicationArray addressing_{};
  /// Keeps alive the table of sites, if `addressing_` points into one.
  std::shared_ptr<const SiteTable> table_;
  /// The start of each block of memory. There is one block for each of the application's pointers.
  std::vector<std::byte*> blocks_;
  /// Sorted by stride, the largest first.
  std::array<Run, ArrayLayout::indices + 1> runs_{};
  std::int64_t block_bytes_ = 0;
  /// The byte offsets of a slot's numbers, and those of one byte in each cache line that the numbers can touch.
  std::vector<std::ptrdiff_t> offsets_, lines_;
};

}  // namespace ql
