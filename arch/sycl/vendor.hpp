// The threads and launches of SYCL, with the extensions of oneAPI. The build defines QL_SUB_GROUP.
#pragma once

#include <cstdint>
#include <functional>
#include <sycl/sycl.hpp>

// Random123 must do without 128-bit integers and assembly.
#define R123_USE_GNU_UINT128 0
#define R123_USE_MULHILO64_ASM 0
#define R123_USE_MULHILO64_C99 1

namespace ql::vendor {

constexpr int threads_per_group = QL_SUB_GROUP, threads_per_block = 128;
/// There is room for little but coefficients, because Intel's GPUs take only 2 kB of arguments, and a compiler
/// may copy an argument for each thread that takes its address.
constexpr std::size_t carried_bytes = 256;

namespace this_item = sycl::ext::oneapi::this_work_item;

inline unsigned thread_in_block() {
  const sycl::sub_group group = this_item::get_sub_group();
  return group.get_group_linear_id() * threads_per_group + group.get_local_linear_id();
}
inline unsigned block() { return this_item::get_work_group<1>().get_group_linear_id(); }

template <class Real>
Real shuffle(Real value, int from) {
  return sycl::select_from_group(this_item::get_sub_group(), value, from);
}
inline std::uint64_t threads_above(double value, double bound) {
  const sycl::sub_group group = this_item::get_sub_group();
  return sycl::reduce_over_group(group, (value > bound ? std::uint64_t{1} : 0) << group.get_local_linear_id(),
                                 sycl::plus<>());
}

inline void wait_for_block() { sycl::group_barrier(this_item::get_work_group<1>()); }

/// Calls `submit` with the queue of the kernels. Returns the text of any exception, or else null.
const char* submitted(const std::function<void(sycl::queue&)>& submit);

/// The limits on the registers are chosen for NVIDIA's GPUs, and are not used here.
template <int /*least_blocks*/, class Thread>
const char* start(unsigned blocks, std::size_t block_bytes, const Thread& thread) {
  return submitted([&](sycl::queue& queue) {
    queue.submit([&](sycl::handler& handler) {
      const sycl::local_accessor<sycl::float4> memory(block_bytes / sizeof(sycl::float4) + 1, handler);
      handler.parallel_for(sycl::nd_range<1>(std::size_t{blocks} * threads_per_block, threads_per_block),
                           [=](sycl::nd_item<1>)
                               [[sycl::reqd_sub_group_size(threads_per_group)]] { thread(&memory[0]); });
    });
  });
}

}  // namespace ql::vendor
