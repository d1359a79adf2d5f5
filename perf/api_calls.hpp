// The C API as the benchmarks call it: statuses throw, and handles free themselves.
#pragma once

#include <memory>

#include "api/handles.hpp"
#include "lattice/field/random.hpp"
#include "lattice/layout/application_spinors.hpp"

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

/// Gaussian numbers in the plain layout, for an application's array.
inline std::vector<Complex> noise_array(Lattice& lattice, const FieldShape& shape) {
  const Field noise(lattice, shape);
  fill_gaussian(noise, 1);
  return plain_numbers(noise);
}

}  // namespace ql
