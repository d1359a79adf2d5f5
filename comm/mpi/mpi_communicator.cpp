#include "comm/mpi/mpi_communicator.hpp"

#include <chrono>
#include <numeric>
#include <thread>

#include "comm/mpi/mpi_exchange.hpp"

#include "comm/mpi/support.hpp"

namespace ql {
namespace {

using mpi::check;
using mpi::complete;
using mpi::count_of;

void require_started() {
  int initialized = 0;
  MPI_Initialized(&initialized);
  if (initialized == 0 || mpi::finalized())
    refuse("MPI is not running: call this between MPI_Init and MPI_Finalize");
}

MPI_Comm duplicate(MPI_Comm comm) {
  require_started();
  if (comm == MPI_COMM_NULL) refuse("comm is MPI_COMM_NULL");
  int between_groups = 0;
  check(MPI_Comm_test_inter(comm, &between_groups), "MPI_Comm_test_inter");
  if (between_groups != 0) refuse("comm is an inter-communicator");
  MPI_Comm copy = MPI_COMM_NULL;
  check(MPI_Comm_dup(comm, &copy), "MPI_Comm_dup");
  return copy;
}

MPI_Comm node_of(MPI_Comm comm) {
  MPI_Comm node = MPI_COMM_NULL;
  check(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node), "MPI_Comm_split_type");
  return node;
}

class MpiCommunicator final : public Communicator {
 public:
  explicit MpiCommunicator(MPI_Comm comm) : all_(duplicate(comm)), node_(node_of(all_)) {}

  int rank() const override { return all_.rank(); }
  int size() const override { return all_.size(); }
  int node_rank() const override { return node_.rank(); }

  void sum(std::span<double> values) override { reduce(values, MPI_DOUBLE, MPI_SUM); }
  void sum(std::span<std::int64_t> values) override { reduce(values, MPI_INT64_T, MPI_SUM); }
  void maximum(std::span<double> values) override { reduce(values, MPI_DOUBLE, MPI_MAX); }
  void exclusive_or(std::span<std::uint32_t> values) override { reduce(values, MPI_UINT32_T, MPI_BXOR); }

  void broadcast(std::string& text, int root) override {
    std::size_t length = text.size();
    broadcast(std::as_writable_bytes(std::span(&length, 1)), root);
    text.resize(length);
    broadcast(std::as_writable_bytes(std::span(text)), root);
  }

  void broadcast(std::span<std::byte> bytes, int root) override {
    if (alone()) return;
    complete("MPI_Ibcast", [&](MPI_Request* request) {
      return MPI_Ibcast(bytes.data(), count_of(bytes.size(), "a broadcast"), MPI_BYTE, root, all_, request);
    });
  }

  void share_around(std::span<std::byte> shares) override {
    if (alone()) return;
    complete("MPI_Iallgather", [&](MPI_Request* request) {
      return MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, shares.data(),
                            count_of(shares.size() / size(), "a rank's share"), MPI_BYTE, all_, request);
    });
  }

  std::vector<std::vector<int>> gather(std::span<const int> mine, Among among) override {
    const mpi::OwnedComm& comm = among == Among::all ? all_ : node_;
    const int count = static_cast<int>(mine.size());
    std::vector<int> counts(comm.size());
    complete("MPI_Iallgather", [&](MPI_Request* request) {
      return MPI_Iallgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, comm, request);
    });
    std::vector<int> starts(comm.size() + 1);
    std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
    std::vector<int> joined(starts.back());
    complete("MPI_Iallgatherv", [&](MPI_Request* request) {
      return MPI_Iallgatherv(mine.data(), count, MPI_INT, joined.data(), counts.data(), starts.data(), MPI_INT,
                             comm, request);
    });
    std::vector<std::vector<int>> lists(comm.size());
    for (int i = 0; i < comm.size(); ++i)
      lists[i].assign(joined.begin() + starts[i], joined.begin() + starts[i + 1]);
    return lists;
  }

  void sleep_until_all_arrive() override {
    mpi::require_running();
    MPI_Request request = MPI_REQUEST_NULL;
    check(MPI_Ibarrier(all_, &request), "MPI_Ibarrier");
    for (int done = 0; done == 0; std::this_thread::sleep_for(std::chrono::milliseconds(10)))
      check(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
  }

  std::shared_ptr<Communicator> first_ranks(int count) override {
    MPI_Comm part = MPI_COMM_NULL;
    check(MPI_Comm_split(all_, rank() < count ? 0 : MPI_UNDEFINED, 0, &part), "MPI_Comm_split");
    return part == MPI_COMM_NULL ? nullptr : mpi_communicator(mpi::OwnedComm(part));
  }

  std::unique_ptr<HaloExchange> connect(const HaloSpec& spec) override {
    mpi::require_running();
    return mpi::connect(*this, all_, node_, spec);
  }

 private:
  /// Whether there is nobody to talk to.
  bool alone() const {
    if (size() > 1) mpi::require_running();
    return size() == 1;
  }

  template <class T>
  void reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation) {
    if (alone()) return;
    complete("MPI_Iallreduce", [&](MPI_Request* request) {
      return MPI_Iallreduce(MPI_IN_PLACE, values.data(), count_of(values.size(), "a sum"), type, operation,
                            all_, request);
    });
  }

  mpi::OwnedComm all_, node_;
};

}  // namespace

std::shared_ptr<Communicator> mpi_communicator(MPI_Comm comm) {
  return std::make_shared<MpiCommunicator>(comm);
}

MPI_Comm from_fortran(int handle) {
  require_started();
  MPI_Comm comm = MPI_Comm_f2c(handle);
  // An uninitialised handle gives this, in the implementations that look at it.
  if (comm == MPI_Comm{}) refuse("comm is {}, which names no communicator", handle);
  return comm;
}

}  // namespace ql
