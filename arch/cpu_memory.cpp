#include "arch/cpu_memory.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace ql::arch {
namespace {

constexpr std::size_t alignment = 128;
constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t largest_small_page = std::size_t{64} << 10;

// Fields that all began on a huge page would compete for the same cache sets at every site, so each starts a
// little further in. The step is 4 KiB and three lines, which separates them at every cache level.
constexpr std::size_t stagger_step = 4096 + 3 * alignment;
constexpr std::size_t staggers = 16;

/// Blocks from this size on get pages of their own.
constexpr std::size_t least_mapped = huge_page / 8;

std::size_t round_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

/// Most fields fill their huge pages exactly, and the offset of a field's start must not by itself cost another
/// huge page.
std::size_t mapped_bytes(std::size_t bytes) {
  const std::size_t used = bytes + staggers * stagger_step;
  return round_up(used, used % huge_page < least_mapped ? largest_small_page : huge_page);
}

std::size_t past_huge_page(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % huge_page;
}

void* allocate(std::size_t bytes) {
  if (bytes < least_mapped) return std::aligned_alloc(alignment, round_up(bytes + 1, alignment));

  // Map one huge page too many, and give back what lies outside the aligned part.
  const std::size_t kept = mapped_bytes(bytes);
  void* const mapping =
      mmap(nullptr, kept + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const std::size_t head = (huge_page - past_huge_page(mapping)) % huge_page;
  char* const start = static_cast<char*>(mapping) + head;
  if (head > 0) munmap(mapping, head);
  munmap(start + kept, huge_page - head);
  madvise(start, kept, MADV_HUGEPAGE);

  static std::atomic<std::size_t> allocations;
  return start + allocations++ % staggers * stagger_step;
}

void release(void* data, std::size_t bytes) {
  if (bytes < least_mapped) {
    std::free(data);
  } else {
    munmap(static_cast<char*>(data) - past_huge_page(data), mapped_bytes(bytes));
  }
}

void copy(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

void copy_rows(const abi::Rows& args, abi::Range rows) {
  for (std::int64_t row = rows.begin; row < rows.end; ++row)
    std::memcpy(static_cast<char*>(args.to) + row * args.to_step,
                static_cast<const char*>(args.from) + row * args.from_step, args.bytes);
}

}  // namespace

constinit const abi::Memory cpu_memory{
    .allocate = allocate,
    .release = release,
    .copy = copy,
    .queue_copy = copy,
    .copy_rows = copy_rows,
    .zero = [](void* data, std::size_t bytes) { std::memset(data, 0, bytes); },
    .fence = [] {},
    .device = nullptr,
};

}  // namespace ql::arch
