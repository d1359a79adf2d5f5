// Helpers for all use of MPI in this folder: checked calls, waits that yield the core, and handles that may be
// destroyed after MPI_Finalize.
#pragma once

#include <mpi.h>

#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/function_ref.hpp"
#include "comm/spin_wait.hpp"

namespace ql::mpi {

/// The MPI standard guarantees no higher tags than these. The lower tags number the routes of a halo exchange.
constexpr int alarm_tag = 32767, maximum_tag = 32766;

inline void check(int code, const char* call) {
  if (code == MPI_SUCCESS) return;
  // The text of the error class is one line, whereas that of the error code may be a whole stack trace.
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int error_class = 0;
  int length = 0;
  MPI_Error_class(code, &error_class);
  MPI_Error_string(error_class, text.data(), &length);
  fail(Status::internal_error, "{} failed: {}", call, text.data());
}

/// Converts a count to the int that MPI 3 takes, and fails if it does not fit.
inline int count_of(std::size_t count, const char* what) {
  if (!std::in_range<int>(count))
    fail(Status::unsupported, "{} is more than one MPI message can hold; use more ranks", what);
  return static_cast<int>(count);
}

inline bool finalized() {
  int flag = 0;
  MPI_Finalized(&flag);
  return flag != 0;
}

/// Refuses to go on after MPI_Finalize, when nearly any MPI call would abort the program.
inline void require_running() {
  if (finalized()) refuse("MPI has been finalised");
}

inline bool has_completed(MPI_Request& request) {
  int done = 0;
  check(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
  return done != 0;
}

/// Starts a nonblocking call and waits for it, calling `idle` between polls. MPI's blocking calls spin, and
/// starve ranks that share a core.
inline void complete(const char* call, FunctionRef<int(MPI_Request*)> start, FunctionRef<void()> idle = [] {}) {
  MPI_Request request = MPI_REQUEST_NULL;
  check(start(&request), call);
  spin_wait([&] {
    if (has_completed(request)) return true;
    idle();
    return false;
  });
}

/// An MPI communicator that the library owns and frees. Its errors are returned as codes, and do not abort.
class OwnedComm {
 public:
  explicit OwnedComm(MPI_Comm comm) : comm_(comm) {
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }
  OwnedComm(OwnedComm&& other) noexcept
      : comm_(std::exchange(other.comm_, MPI_COMM_NULL)), rank_(other.rank_), size_(other.size_) {}
  OwnedComm& operator=(OwnedComm&&) = delete;
  ~OwnedComm() {
    if (comm_ != MPI_COMM_NULL && !finalized()) MPI_Comm_free(&comm_);
  }

  /// Gives up the communicator without freeing it, since it may have pending operations that can never finish.
  void abandon() { comm_ = MPI_COMM_NULL; }

  operator MPI_Comm() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

 private:
  MPI_Comm comm_;
  int rank_ = 0, size_ = 0;
};

}  // namespace ql::mpi
