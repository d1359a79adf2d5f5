// On a GPU a launch takes the place of a sweep. Each block of each step or vector goes to a group of threads.
#pragma once

#include <algorithm>

#include "arch/cpu/target.hpp"
#include "arch/gpu/runtime.hpp"

namespace ql::arch::QL_TARGET {
namespace {

using namespace kernels;

/// The work of a launch is divided into items, each of which is a run of consecutive blocks of a field. A block
/// takes hundreds of bytes of memory, so 32 bits are enough to count the items.
struct Grid {
  std::int64_t first;
  unsigned items, runs, run, groups;
};

/// Each source has `ls` blocks, which add to the same sums.
inline Grid grid_of(abi::Range range, int blocks = 1, const abi::Sums& sums = {}, int ls = 1) {
  // If each vector has its own sums, a single group of threads must make all the additions to any one sum.
  const unsigned run = sums.stride != 0 ? ls : 1;
  const auto items = static_cast<unsigned>((range.end - range.begin) * (blocks / run));
  return {range.begin, items, blocks / run, run,
          sums.groups > 0 ? std::min<unsigned>(items, sums.groups) : items};
}

inline Grid grid_of(abi::Range range, int blocks, const abi::FusedBlas* then) {
  return then != nullptr ? grid_of(range, blocks, then->sums, then->ls) : grid_of(range, blocks);
}

template <auto work, class Args>
struct OnGrid {
  QL_INLINE void operator()() const {
    const unsigned group = ThreadLane<float>::group();
    if (group >= grid.groups) return;
    for (unsigned item = group; item < grid.items; item += grid.groups)
      for (unsigned i = 0; i < grid.run; ++i)
        work(args, grid.first + item / grid.runs, static_cast<int>(item % grid.runs * grid.run + i));
  }

  Args args;
  Grid grid;
};

/// Queues work(args, step or vector, block).
///
/// The compiler may spill a few registers to fit another block of threads on a multiprocessor. Giving
/// `least_blocks`, the number that must fit, lets the kernel have all the registers that this leaves.
template <auto work, int least_blocks = 0, class Args>
void launch(Queue& queue, const Args& args, const Grid& grid) {
  if (grid.items == 0) return;
  queue.send_uploads();
  queue.note(vendor::start<least_blocks>((grid.groups + groups_per_block - 1) / groups_per_block,
                                         OnGrid<work, Args>{args, grid}));
}

template <auto sweep, class Args>
inline QL_INLINE void sweep_of_one(const Args& args, std::int64_t index, int /*block*/) {
  sweep(args, {index, index + 1});
}

/// Runs a CPU's sweep as it stands, which is possible if it keeps nothing from one step or vector to the next.
template <auto sweep, class Args>
void spread(const Args& args, abi::Range range) {
  Queue queue;
  launch<sweep_of_one<sweep, Args>, 2>(queue, args, grid_of(range));
}

template <auto sweep, class Args>
void spread_with_sums(const Args& args, abi::Range range) {
  Queue queue;
  launch<sweep_of_one<sweep, Args>>(queue, args, grid_of(range, 1, args.sums));
}

}  // namespace
}  // namespace ql::arch::QL_TARGET
