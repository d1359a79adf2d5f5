// Converts the arguments of Fortran 77 calls to those of the C API. The functions that use these helpers are
// generated, and are in fortran77.cpp.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <memory_resource>
#include <string>
#include <utility>

#include "api/call.hpp"

namespace ql::api::fortran77 {

/// Returns the status of `body`, or an error status if copying its string arguments fails.
inline int guarded(const char* name, FunctionRef<int()> body) {
  int status = QL_OK;
  const int own = call(name, [&] { status = body(); });
  return own != QL_OK ? own : status;
}

/// Copies a Fortran string to a C string, without its trailing blanks. A string of any usual length is kept on
/// the stack, because a rank that failed to allocate here would leave the others waiting in the call.
class TrimmedText {
 public:
  TrimmedText(const char* text, std::size_t length)
      : text_(text, std::string_view(text, length).find_last_not_of(' ') + 1, &memory_) {}
  const char* c_str() const { return text_.c_str(); }

 private:
  std::array<std::byte, 4200> room_;
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  std::pmr::string text_;
};

/// Copies `value` to a Fortran string, truncating it or padding it with blanks as a Fortran assignment does.
inline void pad_into(char* text, std::size_t length, std::string_view value) {
  std::fill(text + value.copy(text, length), text + length, ' ');
}

/// Receives a C string through `target`. At the end of the statement, it copies the string to the application's
/// Fortran variable and pads it with blanks.
class TextResult {
 public:
  TextResult(char* text, std::size_t length) : text_(text), length_(length) {}
  TextResult(const TextResult&) = delete;
  TextResult& operator=(const TextResult&) = delete;
  ~TextResult() { pad_into(text_, length_, value_); }
  const char** target() { return &value_; }

 private:
  char* text_;
  std::size_t length_;
  const char* value_ = "";
};

/// A negative first entry stands for NULL.
template <class Number>
const Number* unless_negative(const Number* array) {
  return *array < 0 ? nullptr : array;
}

/// A handle that is being destroyed becomes zero, so that destroying it again is harmless.
template <class Handle>
Handle* taken(Handle** handle) {
  return std::exchange(*handle, nullptr);
}

using LogSubroutine = void (*)(const int* level, const char* message, std::size_t length);

inline void relay_log(int level, const char* message, void* subroutine) {
  reinterpret_cast<LogSubroutine>(subroutine)(&level, message, std::strlen(message));
}

using InterruptFunction = int (*)();

inline int relay_interrupt(void* function) { return reinterpret_cast<InterruptFunction>(function)(); }

}  // namespace ql::api::fortran77
