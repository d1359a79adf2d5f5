#include "tests/cuda/emulation/threads.hpp"

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <span>
#include <vector>

namespace ql::vendor {
double2 block_memory[test::gpu::most_shared / sizeof(double2)];
}  // namespace ql::vendor

namespace ql::test::gpu {
namespace {

namespace context = boost::context;

/// Why a thread has given way.
enum class Stop { meets_warp, waits_for_block, ends, goes_astray };

/// The threads are kept from one launch to the next. The back end's own lock keeps host threads apart.
class Block {
 public:
  bool run(unsigned threads, const std::function<void()>& thread) {
    thread_ = &thread;
    while (fibers_.size() < threads)
      fibers_.emplace_back(std::allocator_arg, context::fixedsize_stack(100000),
                           [this](context::fiber&& scheduler) -> context::fiber {
                             for (scheduler_ = std::move(scheduler);; give_way(Stop::ends)) (*thread_)();
                           });
    for (;;) {
      const Stop stop = run_warp(threads - warp);
      for (unsigned first = threads - warp; first > 0; first -= warp)
        if (run_warp(first - warp) != stop) return false;
      if (stop != Stop::waits_for_block) return stop == Stop::ends;
    }
  }

  void give_way(Stop stop) {
    stop_ = stop;
    context::fiber scheduler = std::move(scheduler_).resume();
    scheduler_ = std::move(scheduler);
  }

  /// Early threads come to the next meeting before late ones have left the last, so two sets of values take
  /// turns.
  std::array<std::uint64_t, warp>& values() { return values_[meetings_ % 2]; }

 private:
  Stop run_warp(unsigned first) {
    for (;; ++meetings_) {
      Stop of_all = Stop::ends;
      for (unsigned thread = first; thread < first + warp; ++thread) {
        threadIdx.x = thread;
        fibers_[thread] = std::move(fibers_[thread]).resume();
        of_all = thread == first || stop_ == of_all ? stop_ : Stop::goes_astray;
      }
      if (of_all != Stop::meets_warp) return of_all;
    }
  }

  const std::function<void()>* thread_ = nullptr;
  std::vector<context::fiber> fibers_;
  context::fiber scheduler_;
  Stop stop_ = Stop::ends;
  std::array<std::array<std::uint64_t, warp>, 2> values_{};
  unsigned meetings_ = 0;
};

/// It outlives all that is static.
Block& block() {
  static auto* const threads = new Block;
  return *threads;
}

}  // namespace

const std::uint64_t* meet(unsigned members, std::uint64_t value) {
  auto& values = block().values();
  values[threadIdx.x % warp] = value;
  block().give_way(members == ~0U ? Stop::meets_warp : Stop::goes_astray);
  return values.data();
}

bool run_threads(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  constexpr std::size_t guard = 512;
  constexpr std::byte nan_byte{0xff};
  const auto shared = std::as_writable_bytes(std::span(vendor::block_memory))
                          .first(std::min(config.dynamicSmemBytes + guard, most_shared));
  for (unsigned left = config.gridDim.x; left > 0; --left) {
    blockIdx.x = left - 1;
    std::ranges::fill(shared, nan_byte);
    if (!block().run(config.blockDim.x, thread) ||
        std::ranges::any_of(shared.subspan(config.dynamicSmemBytes), [](std::byte b) { return b != nan_byte; }))
      return false;
  }
  return true;
}

}  // namespace ql::test::gpu

void __syncthreads() { ql::test::gpu::block().give_way(ql::test::gpu::Stop::waits_for_block); }

unsigned __ballot_sync(unsigned members, bool holds) {
  const std::uint64_t* const votes = ql::test::gpu::meet(members, holds ? 1 : 0);
  unsigned mask = 0;
  for (unsigned lane = 0; lane < ql::test::gpu::warp; ++lane)
    mask |= static_cast<unsigned>(votes[lane]) << lane;
  return mask;
}
