// The C API as the benchmarks call it: statuses throw, and handles free themselves.
#pragma once

#include <memory>

#include "api/handles.hpp"

namespace ql {

inline void check(int status) {
  if (status != QL_OK) fail(static_cast<Status>(status), "{}", ql_last_error());
}

template <class T, class From>
std::unique_ptr<T, void (*)(T*)> create(int (*make)(T**, From*, const char*), void (*destroy)(T*), From* from,
                                        const char* options) {
  T* handle = nullptr;
  check(make(&handle, from, options));
  return {handle, destroy};
}

}  // namespace ql
