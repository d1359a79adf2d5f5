#include "tests/memory/allocations.hpp"

#include <execinfo.h>
#include <omp.h>

#include <array>
#include <limits>
#include <new>
#include <string_view>
#include <unordered_set>
#include <utility>

namespace ql::test {
namespace {

constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

/// Only the test's own thread writes these.
std::int64_t made = 0, first_failure = never, last_failure = never;
std::vector<std::int64_t>* watcher = nullptr;
bool threads_fail = false;
std::unordered_set<std::size_t> seen;

bool has_new_callers() {
  std::array<void*, 64> callers{};
  const int depth = backtrace(callers.data(), callers.size());
  const std::string_view bytes(reinterpret_cast<const char*>(callers.data()), depth * sizeof(void*));
  return seen.insert(std::hash<std::string_view>()(bytes)).second;
}

bool is_granted() {
  if (omp_in_parallel() != 0) return !threads_fail;
  const std::int64_t number = made++;
  // The watcher's own allocations are neither watched nor counted.
  if (auto* const novel = std::exchange(watcher, nullptr)) {
    if (has_new_callers()) novel->push_back(number);
    made = number + 1;
    watcher = novel;
  }
  return number < first_failure || number > last_failure;
}

}  // namespace

std::vector<std::int64_t> novel_allocations(FunctionRef<void()> work, Novel since) {
  if (since == Novel::in_this_call) seen.clear();
  std::vector<std::int64_t> novel;
  made = 0;
  watcher = &novel;
  work();
  watcher = nullptr;
  return novel;
}

int with_failed_allocations_in_threads(FunctionRef<int()> work) {
  threads_fail = true;
  const int status = work();
  threads_fail = false;
  return status;
}

int with_failed_allocation(std::int64_t number, Shortage shortage, FunctionRef<int()> work) {
  made = 0;
  first_failure = number;
  last_failure = shortage == Shortage::lasts ? never : number;
  const int status = work();
  first_failure = never;
  return status;
}

}  // namespace ql::test

// The two with mangled names are operator new, without and with an alignment.
extern "C" {
void* __real_malloc(std::size_t bytes);
void* __real_calloc(std::size_t count, std::size_t bytes);
void* __real_aligned_alloc(std::size_t alignment, std::size_t bytes);
void* __real__Znwm(std::size_t bytes);
void* __real__ZnwmSt11align_val_t(std::size_t bytes, std::align_val_t alignment);

void* __wrap_malloc(std::size_t bytes) { return ql::test::is_granted() ? __real_malloc(bytes) : nullptr; }
void* __wrap_calloc(std::size_t count, std::size_t bytes) {
  return ql::test::is_granted() ? __real_calloc(count, bytes) : nullptr;
}
void* __wrap_aligned_alloc(std::size_t alignment, std::size_t bytes) {
  return ql::test::is_granted() ? __real_aligned_alloc(alignment, bytes) : nullptr;
}
void* __wrap__Znwm(std::size_t bytes) {
  return ql::test::is_granted() ? __real__Znwm(bytes) : throw std::bad_alloc();
}
void* __wrap__ZnwmSt11align_val_t(std::size_t bytes, std::align_val_t alignment) {
  return ql::test::is_granted() ? __real__ZnwmSt11align_val_t(bytes, alignment) : throw std::bad_alloc();
}
}
