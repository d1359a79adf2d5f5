#include "comm/communicator.hpp"

#include "base/digest.hpp"
#include "comm/spin_wait.hpp"

namespace ql {

bool Communicator::on_any_rank(bool holds) {
  if (size() == 1) return holds;
  await_agreement();
  start_maximum({holds ? 1 : 0});
  spin_wait([&] { return finished_maximum() != nullptr; });
  return finished_maximum()->front() != 0;
}

void Communicator::together(FunctionRef<void()> local_work) {
  if (size() == 1) {
    local_work();
    return;
  }
  std::optional<Error> error;
  try {
    local_work();
  } catch (...) {
    error = as_error(std::current_exception());
  }
  share(error);
}

void Communicator::share(const std::optional<Error>& error) {
  failed_together_ = false;
  if (!on_any_rank(error.has_value())) return;
  const int culprit = size() - static_cast<int>(maximum_of(error ? size() - rank() : 0));

  // The first character carries the status.
  std::string report = error ? static_cast<char>(error->status()) + std::string(error->what()) : "";
  broadcast(report, culprit);
  const bool everywhere = maximum_of(error && report.substr(1) == error->what() ? 0 : 1) == 0;
  failed_together_ = true;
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

void Communicator::begin_call(const char* function, std::span<const CallArgument> arguments,
                              const std::optional<Error>& refusal) {
  ++calls_;
  if (size() == 1) {
    if (refusal) throw Error(*refusal);
    return;
  }
  const std::size_t half = compared_.size();
  ensure(2 + arguments.size() <= half, "a call compares at most six arguments");
  Comparison mine{refusal ? 1 : 0, Digest().add(std::string_view(function)).value()};
  compared_ = {nullptr, "the function that is called"};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    compared_[2 + i] = arguments[i].name;
    mine[2 + i] = arguments[i].value;
  }
  // The maximum of the complements is the complement of the minimum, so one reduction gives both extremes.
  for (std::size_t i = 0; i < half; ++i) mine[half + i] = ~mine[i];
  failed_together_ = false;
  start_maximum(mine);
  refusal_ = refusal;
  comparing_ = true;
  if (refusal) await_agreement();
}

bool Communicator::call_is_agreed() {
  if (!comparing_) return true;
  const Comparison* const finished = finished_maximum();
  if (finished == nullptr) return false;
  comparing_ = false;
  const Comparison& extremes = *finished;
  if (extremes[0] != 0) share(refusal_);
  for (std::size_t i = 1; i < compared_.size(); ++i)
    if (extremes[i] != ~extremes[compared_.size() + i])
      refuse("{} must be the same on every rank", compared_[i]);
  return true;
}

void Communicator::await_agreement() {
  spin_wait([&] { return call_is_agreed(); });
}

void Communicator::release_others(Status status) noexcept {
  // Every other error follows from values that the ranks share, so all ranks throw it at the same point.
  if (failed_together_ || (status != Status::out_of_memory && status != Status::internal_error)) return;
  comparing_ = false;
  raise_alarm(status);
}

}  // namespace ql
