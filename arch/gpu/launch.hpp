// On a GPU a launch takes the place of a sweep. Each block of each step or vector goes to a group of threads,
// or to a whole block of threads.
#pragma once

#include <algorithm>

#include "arch/cpu/target.hpp"
#include "arch/gpu/runtime.hpp"

namespace ql::arch::QL_TARGET {
namespace {

using namespace kernels;

/// The items of work of a launch: some for each step or vector of a range. An item takes hundreds of bytes of
/// memory, so 32 bits are enough to count them.
struct Grid {
  Grid(abi::Range range, int items_of_each = 1)
      : first(range.begin), each(items_of_each), items(static_cast<unsigned>(range.end - range.begin) * each) {}

  QL_INLINE std::int64_t step_of(unsigned item) const { return first + item / each; }
  QL_INLINE int number_of(unsigned item) const { return static_cast<int>(item % each); }

  std::int64_t first;
  unsigned each, items;
};

template <auto work, class Args>
struct OnGroups {
  QL_INLINE void operator()(void* /*block_memory*/) const {
    const unsigned item = vendor::block() * groups_per_block + Thread::group_in_block();
    if (item < grid.items) work(args, grid.step_of(item), grid.number_of(item));
  }

  Args args;
  Grid grid;
};

/// Queues work(args, step or vector, item), with a group of threads for each call.
///
/// The compiler may spill a few registers to fit another block of threads on a multiprocessor. Giving
/// `least_blocks`, the number that must fit, lets the kernel have all the registers that this leaves.
template <auto work, int least_blocks = 0, class Args>
void launch(Queue& queue, const Args& args, const Grid& grid) {
  if (grid.items == 0) return;
  queue.prepare(args);
  queue.note(vendor::start<least_blocks>((grid.items - 1) / groups_per_block + 1, 0,
                                         OnGroups<work, Args>{args, grid}));
}

/// Memory that the threads of a block share. It is the block's own fast memory, unless `scratch` is given. That
/// has room for so many `blocks`, which then take the items in turns.
struct Room {
  std::size_t bytes;
  void* scratch = nullptr;
  unsigned blocks = 0;
};

template <auto work, class Args>
struct OnBlocks {
  QL_INLINE void operator()(void* block_memory) const {
    if (room.scratch != nullptr) block_memory = static_cast<char*>(room.scratch) + vendor::block() * room.bytes;
    for (unsigned item = vendor::block(); item < grid.items; item += room.blocks) {
      work(args, grid.step_of(item), grid.number_of(item), block_memory);
      if (room.scratch != nullptr) Thread::wait_for_block();
    }
  }

  Args args;
  Grid grid;
  Room room;
};

/// Queues work(args, step or vector, item, room), with a whole block of threads for each call.
template <auto work, int least_blocks = 0, class Args>
void launch_blocks(Queue& queue, const Args& args, const Grid& grid, Room room) {
  if (grid.items == 0) return;
  room.blocks = room.scratch != nullptr ? std::min(room.blocks, grid.items) : grid.items;
  queue.prepare(args);
  queue.note(vendor::start<least_blocks>(room.blocks, room.scratch != nullptr ? 0 : room.bytes,
                                         OnBlocks<work, Args>{args, grid, room}));
}

template <auto sweep, class Args>
inline QL_INLINE void sweep_of_one(const Args& args, std::int64_t index, int /*item*/) {
  sweep(args, {index, index + 1});
}

/// Runs a CPU's sweep as it stands, which is possible if it keeps nothing from one step or vector to the next.
template <auto sweep, class Args>
void spread(const Args& args, abi::Range range) {
  Queue queue;
  launch<sweep_of_one<sweep, Args>, 2>(queue, args, range);
}

}  // namespace
}  // namespace ql::arch::QL_TARGET
