// The launch of a kernel that follows a list of operations on links.
#pragma once

#include "arch/gpu/launch.hpp"
#include "kernels/abi/links.hpp"

namespace ql::arch::QL_TARGET {
namespace {

template <auto sweep>
void queue_paths(const abi::PathSum& args, abi::Range steps) {
  Queue queue;
  abi::PathSum own = args;
  own.operations = queue.upload(args.operations, args.operation_count);
  launch<sweep_of_one<sweep, abi::PathSum>, 2>(queue, own, grid_of(steps));
}

}  // namespace
}  // namespace ql::arch::QL_TARGET
