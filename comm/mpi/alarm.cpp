#include "comm/mpi/alarm.hpp"

namespace ql::mpi {

void Alarm::raise(Status status) noexcept {
  if (heard_ || comm_.size() == 1 || finalized()) return;
  heard_ = {comm_.rank(), status};
  // Nothing waits for these sends, so their buffer must outlive this function.
  static constexpr std::array statuses{Status::internal_error, Status::out_of_memory};
  for (int rank = 0; rank < comm_.size(); ++rank) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank != comm_.rank() && MPI_Isend(&statuses[status == Status::out_of_memory ? 1 : 0], sizeof(Status),
                                          MPI_BYTE, rank, alarm_tag, comm_, &request) == MPI_SUCCESS)
      MPI_Request_free(&request);
  }
}

void Alarm::listen() {
  int found = 0;
  MPI_Status message;
  if (!heard_) check(MPI_Iprobe(MPI_ANY_SOURCE, alarm_tag, comm_, &found, &message), "MPI_Iprobe");
  if (found != 0) {
    Status status = Status::internal_error;
    check(MPI_Recv(&status, sizeof status, MPI_BYTE, message.MPI_SOURCE, alarm_tag, comm_, &message),
          "MPI_Recv");
    heard_ = {message.MPI_SOURCE, status};
  }
  require_silent();
}

void Alarm::require_silent() const {
  if (heard_)
    fail(
        heard_->status,
        "on rank {}: {} in the middle of a collective call; the ranks are out of step, so destroy this lattice "
        "and its handles",
        heard_->rank, heard_->status == Status::out_of_memory ? "out of memory" : "an internal error");
}

}  // namespace ql::mpi
