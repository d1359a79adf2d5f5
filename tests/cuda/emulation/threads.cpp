#include "tests/cuda/emulation/threads.hpp"

#include <array>
#include <boost/context/fiber.hpp>

namespace ql::test::gpu {
namespace {

namespace context = boost::context;

struct Meetings {
  context::fiber scheduler;
  /// Early threads come to the next meeting before late ones have left the last.
  std::array<std::array<std::uint64_t, warp>, 2> values{};
  int held = 0;
  unsigned waiting = 0;
};
thread_local Meetings* meetings = nullptr;

void give_way() {
  context::fiber scheduler = std::move(meetings->scheduler).resume();
  meetings->scheduler = std::move(scheduler);
}

}  // namespace

const std::uint64_t* meet(unsigned members, std::uint64_t value) {
  auto& values = meetings->values[meetings->held % 2];
  values[threadIdx.x % warp] = value;
  meetings->waiting += members == ~0U ? 1 : warp + 1;
  give_way();
  return values.data();
}

bool run_threads(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  Meetings state;
  std::array<context::fiber, warp> lanes;
  for (context::fiber& lane : lanes)
    lane = context::fiber(std::allocator_arg, context::fixedsize_stack(100000),
                          [&](context::fiber&& scheduler) -> context::fiber {
                            for (state.scheduler = std::move(scheduler);; give_way()) thread();
                          });
  meetings = &state;
  for (unsigned first = config.gridDim.x * config.blockDim.x; first > 0 && state.waiting == 0;) {
    first -= warp;
    blockIdx.x = first / config.blockDim.x;
    do {
      state.waiting = 0;
      for (unsigned lane = 0; lane < warp; ++lane) {
        threadIdx.x = first % config.blockDim.x + lane;
        lanes[lane] = std::move(lanes[lane]).resume();
      }
      ++state.held;
    } while (state.waiting == warp);
  }
  meetings = nullptr;
  return state.waiting == 0;
}

}  // namespace ql::test::gpu

unsigned __ballot_sync(unsigned members, bool holds) {
  const std::uint64_t* const votes = ql::test::gpu::meet(members, holds ? 1 : 0);
  unsigned mask = 0;
  for (unsigned lane = 0; lane < ql::test::gpu::warp; ++lane)
    mask |= static_cast<unsigned>(votes[lane]) << lane;
  return mask;
}
