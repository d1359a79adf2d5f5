// A Log passes the library's messages to a function that the caller supplies. The library prints nothing
// itself.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <string>
#include <utility>

#include "quarkline.h"

namespace ql {

enum class LogLevel { warning = QL_LOG_WARNING, info = QL_LOG_INFO, progress = QL_LOG_PROGRESS };

class Log {
 public:
  using Sink = std::function<void(LogLevel, const std::string&)>;

  Log() = default;
  explicit Log(Sink sink) : sink_(std::move(sink)) {}

  template <class... Args>
  void operator()(LogLevel level, fmt::format_string<Args...> format, Args&&... args) const {
    if (sink_) sink_(level, fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  Sink sink_;
};

}  // namespace ql
