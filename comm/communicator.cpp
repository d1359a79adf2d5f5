#include "comm/communicator.hpp"

#include <utility>

namespace ql {

void Communicator::together(FunctionRef<void()> local_work) {
  if (size() == 1) {
    local_work();
    return;
  }
  std::optional<Error> error = std::exchange(deferred_, std::nullopt);
  try {
    if (!error) local_work();
  } catch (...) {
    error = as_error(std::current_exception());
  }
  const int culprit = size() - static_cast<int>(maximum_of(error ? size() - rank() : 0));
  if (culprit == size()) return;

  // The first character carries the status.
  std::string report = error ? static_cast<char>(error->status()) + std::string(error->what()) : "";
  broadcast(report, culprit);
  const bool everywhere = maximum_of(error && report.substr(1) == error->what() ? 0 : 1) == 0;
  throw Error(static_cast<Status>(report[0]),
              everywhere ? report.substr(1) : fmt::format("on rank {}: {}", culprit, report.substr(1)));
}

void Communicator::require_same(std::string_view what, const std::string& value) {
  std::string first = value;
  broadcast(first, 0);
  together([&] {
    if (value != first) refuse("{} must be the same on every rank", what);
  });
}

std::unique_ptr<ParallelFile> Communicator::open(const std::string& path, FileAccess access) {
  std::unique_ptr<ParallelFile> file;
  together([&] { file = open_alone(path, access); });
  require_same("the path and the size of the file", fmt::format("{} {}", path, file->size()));
  return file;
}

void Communicator::defer(const Error& error) {
  if (size() > 1 && !deferred_)
    deferred_ = Error(error.status(), fmt::format("in an earlier call: {}", error.what()));
}

}  // namespace ql
