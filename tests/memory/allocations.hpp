// The linker sends every allocation of the library through here, to be watched or made to fail.
#pragma once

#include <cstdint>
#include <vector>

#include "base/function_ref.hpp"

namespace ql::test {

enum class Novel { in_this_process, in_this_call };

/// The numbers, from 0, of the allocations whose chain of callers had not been seen before. For one thread.
std::vector<std::int64_t> novel_allocations(FunctionRef<void()> work, Novel since = Novel::in_this_process);

enum class Shortage { passes, lasts };
/// Fails the allocation of this number, and perhaps all after it. Returns what `work` does.
int with_failed_allocation(std::int64_t number, Shortage shortage, FunctionRef<int()> work);

/// Fails all that are made inside parallel regions.
int with_failed_allocations_in_threads(FunctionRef<int()> work);

}  // namespace ql::test
