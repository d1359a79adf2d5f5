// The library's only exception type. The C API returns its status to the caller.
#pragma once

#include <fmt/format.h>

#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

#include "quarkline.h"

namespace ql {

enum class Status {
  invalid_argument = QL_INVALID_ARGUMENT,
  not_converged = QL_NOT_CONVERGED,
  out_of_memory = QL_OUT_OF_MEMORY,
  bad_file = QL_BAD_FILE,
  unsupported = QL_UNSUPPORTED,
  singular = QL_SINGULAR,
  internal_error = QL_INTERNAL_ERROR,
  mismatch = QL_MISMATCH,
  interrupted = QL_INTERRUPTED,
};

class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

template <class... Args>
[[noreturn]] void fail(Status status, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(status, fmt::format(format, std::forward<Args>(args)...));
}

/// Refuses what a caller passed, by throwing an Error with Status::invalid_argument.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  fail(Status::invalid_argument, format, std::forward<Args>(args)...);
}

/// Checks an invariant of the library itself, which no input should be able to break.
inline void ensure(bool holds, const char* invariant) {
  if (!holds) fail(Status::internal_error, "internal error: expected that {}", invariant);
}

/// Converts any exception to an Error.
Error as_error(const std::exception_ptr& exception);

}  // namespace ql
