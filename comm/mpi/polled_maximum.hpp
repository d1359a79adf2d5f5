// The maximum over all ranks of a few integers, which the caller polls for while it works.
//
// MPI_Iallreduce would give the same result, but starting one costs about a microsecond of the caller's own
// time, which no work can hide. This class takes a third of that time. In round k, each rank sends the maximum
// that it knows so far to the rank 2^k further on.
#pragma once

#include <algorithm>

#include "comm/mpi/support.hpp"

namespace ql::mpi {

template <class Values>
class PolledMaximum {
 public:
  void start(const OwnedComm& comm, const Values& mine) {
    known_ = mine;
    distance_ = 1;
    start_round(comm);
  }

  /// Returns the maximum, or null if the reduction has not finished.
  const Values* poll(const OwnedComm& comm) {
    while (distance_ < comm.size()) {
      if (!has_completed(receive_) || !has_completed(send_)) return nullptr;
      std::ranges::transform(known_, received_, known_.begin(), std::ranges::max);
      distance_ *= 2;
      start_round(comm);
    }
    return &known_;
  }

 private:
  void start_round(const OwnedComm& comm) {
    if (distance_ >= comm.size()) return;
    const auto away = [&](std::int64_t steps) { return static_cast<int>((comm.rank() + steps) % comm.size()); };
    check(MPI_Irecv(&received_, sizeof received_, MPI_BYTE, away(comm.size() - distance_), maximum_tag, comm,
                    &receive_),
          "MPI_Irecv");
    check(MPI_Isend(&known_, sizeof known_, MPI_BYTE, away(distance_), maximum_tag, comm, &send_), "MPI_Isend");
  }

  Values known_{}, received_{};
  std::int64_t distance_ = 0;
  MPI_Request receive_ = MPI_REQUEST_NULL, send_ = MPI_REQUEST_NULL;
};

}  // namespace ql::mpi
