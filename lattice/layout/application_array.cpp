#include "lattice/layout/application_array.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <set>

#include "arch/backends.hpp"
#include "base/error.hpp"

namespace ql {
namespace {

constexpr std::ptrdiff_t cache_line = 64;
/// This is larger than any address space, and still far from overflowing a 64-bit integer.
constexpr double most_bytes = 0x1p56;

std::int64_t number_bytes(Precision precision) { return bits(precision) / 4; }

std::vector<std::ptrdiff_t> cache_lines_of(std::vector<std::ptrdiff_t> offsets, std::ptrdiff_t size) {
  std::ranges::sort(offsets);
  std::vector<std::ptrdiff_t> lines;
  for (const std::ptrdiff_t offset : offsets)
    if (lines.empty() || offset >= lines.back() + cache_line) lines.push_back(offset);
  lines.push_back(offsets.back() + size - 1);
  return lines;
}

}  // namespace

ApplicationArray::ApplicationArray(const Geometry& geometry, const ArrayLayout& layout, const Shape& shape,
                                   const void* data, std::string_view name, const abi::Device* device)
    : name_(name), precision_(layout.precision), table_(layout.sites.table) {
  const bool two_parities = layout.separate_parities && shape.sites == Sites::all;
  const SitePositions positions =
      site_positions(geometry, layout.sites, two_parities ? Sites::even : shape.sites);
  addressing_ = positions.array;
  addressing_.has_floats = precision_ != Precision::f64;
  std::int64_t reach = positions.reach;
  if (two_parities) {
    // The blocks are indexed by the parity of the local coordinates.
    const int later = (layout.sites.kind == SiteOrder::Kind::odd_first ? 0 : 1) ^ parity_of(geometry.origin);
    addressing_.parity_blocks[later] = 1;
    reach = std::max(reach, site_positions(geometry, layout.sites, Sites::odd).reach);
  }
  constexpr int s = ArrayLayout::indices;
  const bool separate_s = layout.separate_s && shape.ls > 1;
  const std::array<std::int64_t, s + 1> counts{reach, shape.slots, shape.rows, abi::colours, shape.ls};
  std::vector<int> order(layout.order.rbegin(), layout.order.rend());
  order.insert(std::ranges::find(order, ArrayLayout::site) + (layout.s_outside ? 1 : 0), s);

  const std::int64_t size = number_bytes(precision_);
  std::int64_t next = size;
  for (const int index : order) {
    if ((index == ArrayLayout::slot && layout.separate_slots) ||
        (index == s && (separate_s || shape.ls == 1))) {
      runs_[index] = {0, 1};
      continue;
    }
    const std::int64_t given = index == s ? layout.s_stride : layout.strides[index];
    const std::int64_t stride = given != 0 ? given : next;
    const std::int64_t length = counts[index] + (index == ArrayLayout::site ? layout.sites.padding : 0);
    if (stride % (size / 2) != 0)
      refuse("the layout's stride of {} bytes is not a whole number of {}-bit reals", stride, 4 * size);
    if (static_cast<double>(stride) * static_cast<double>(length) > most_bytes)
      refuse("{} would be larger than any memory, at this count and with this layout", name);
    runs_[index] = {stride, counts[index]};
    next = stride * length;
  }
  addressing_.site_stride = runs_[ArrayLayout::site].stride;
  addressing_.slot_stride = runs_[ArrayLayout::slot].stride;
  addressing_.s_stride = runs_[s].stride;
  for (int k = 0; k < shape.rows * abi::colours; ++k)
    offsets_.push_back(k / abi::colours * runs_[ArrayLayout::row].stride +
                       k % abi::colours * runs_[ArrayLayout::column].stride);
  lines_ = cache_lines_of(offsets_, size);

  std::ranges::sort(runs_, std::greater(), [](const Run& run) { return std::pair(run.stride, run.count); });
  block_bytes_ = size;
  for (auto run = runs_.rbegin(); run != runs_.rend(); ++run) {
    if (run->count > 1 && run->stride < block_bytes_)
      refuse("the layout's strides make {} overlap itself: an index steps by {} bytes over {} bytes of numbers",
             name, run->stride, block_bytes_);
    block_bytes_ += (run->count - 1) * run->stride;
  }

  const std::size_t parity_count = two_parities ? 2 : 1;
  const std::size_t per_slot = parity_count * (separate_s ? shape.ls : 1);
  addressing_.blocks_per_s = separate_s ? parity_count : 0;
  addressing_.blocks_per_slot = layout.separate_slots ? per_slot : 0;
  const bool is_list = two_parities || separate_s || layout.separate_slots;
  if (is_list && device != nullptr && data != nullptr && device->holder_of(data) >= abi::Holder::device)
    refuse("{} is a list of pointers, which must be in the CPU's memory even if its entries are not", name);
  take_blocks(data, per_slot * (layout.separate_slots ? shape.slots : 1), is_list);
  if (device != nullptr) find_holder(*device);
}

void ApplicationArray::find_holder(const abi::Device& device) {
  std::set<abi::Holder> holders;
  for (const std::byte* const block : blocks_) holders.insert(device.holder_of(block));
  if (holders.contains(abi::Holder::another_device))
    refuse("{} is on another GPU than the one that this rank uses", name_);
  is_on_device_ = !holders.contains(abi::Holder::cpu);
  if (!is_on_device_ && holders.contains(abi::Holder::device))
    refuse("some entries of {} are in the CPU's memory and some in the GPU's", name_);
}

abi::ApplicationArray ApplicationArray::for_kernels() const {
  abi::ApplicationArray array = addressing_;
  array.blocks = blocks_.data();
  array.offsets = offsets_.data();
  array.lines = lines_.data();
  array.block_count = static_cast<int>(blocks_.size());
  array.offset_count = static_cast<int>(offsets_.size());
  array.line_count = static_cast<int>(lines_.size());
  return array;
}

void ApplicationArray::take_blocks(const void* data, std::size_t count, bool separate) {
  if (data == nullptr) refuse("{} is NULL", name_);
  blocks_.resize(count);
  std::memcpy(static_cast<void*>(blocks_.data()), separate ? data : static_cast<const void*>(&data),
              count * sizeof data);
  for (std::size_t i = 0; separate && i < count; ++i) {
    // If the application has passed numbers in place of pointers, most will look like impossibly large
    // addresses.
    const auto address = reinterpret_cast<std::uintptr_t>(blocks_[i]);
    if (address == 0 || static_cast<double>(address) > 2 * most_bytes)
      refuse("the layout's option separate makes {} a list of {} pointer(s), but entry {} is {}", name_, count,
             i, address == 0 ? "NULL" : "no address");
  }
}

bool ApplicationArray::blocks_overlap(const std::byte* mine, const ApplicationArray& other,
                                      const std::byte* theirs) const {
  const auto apart = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(theirs) -
                                               reinterpret_cast<std::uintptr_t>(mine));
  if (apart >= block_bytes_ || -apart >= other.block_bytes_) return false;
  // The strides nest, so for each index only the two multiples of its stride nearest to the distance can
  // overlap.
  std::vector<std::int64_t> distances{apart};
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    const Run& a = runs_[i];
    const Run& b = other.runs_[i];
    if (a.count == 1 && b.count == 1) continue;
    if (a.stride != b.stride) return true;
    std::vector<std::int64_t> rests;
    for (const std::int64_t distance : distances)
      for (const std::int64_t steps : {distance / a.stride, distance / a.stride + (distance < 0 ? -1 : 1)})
        if (-b.count < steps && steps < a.count) rests.push_back(distance - steps * a.stride);
    distances = rests;
  }
  return std::ranges::any_of(distances,
                             [&](std::int64_t rest) { return std::abs(rest) < number_bytes(precision_); });
}

bool ApplicationArray::overlaps(const ApplicationArray& other) const {
  for (const std::byte* mine : blocks_)
    for (const std::byte* theirs : other.blocks_)
      if (blocks_overlap(mine, other, theirs)) return true;
  return false;
}

void ApplicationArray::require_distinct() const {
  for (std::size_t i = 0; i < blocks_.size(); ++i)
    for (std::size_t j = 0; j < i; ++j)
      if (blocks_overlap(blocks_[i], *this, blocks_[j])) refuse("entries {} and {} of {} overlap", j, i, name_);
}

}  // namespace ql
