#include "comm/mpi/mpi_communicator.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>

#include "comm/mpi/mpi_exchange.hpp"

#include "comm/mpi/polled_maximum.hpp"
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

/// A rank that waits here also listens for the alarm, and so may leave an operation unfinished. MPI may later
/// write to that operation's buffer. Small operations therefore use a staging buffer, which is never freed
/// after an alarm, and large ones begin only once all ranks have arrived.
class MpiCommunicator final : public Communicator {
 public:
  MpiCommunicator(mpi::OwnedComm&& all, mpi::OwnedComm&& node) : all_(std::move(all)), node_(std::move(node)) {}
  MpiCommunicator(const MpiCommunicator&) = delete;
  MpiCommunicator& operator=(const MpiCommunicator&) = delete;
  ~MpiCommunicator() override {
    if (!alarm_.has_sounded()) return;
    [[maybe_unused]] const Staging* const left_to_mpi = staging_.release();
    all_.abandon();
  }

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
    const int count = count_of(bytes.size(), "a broadcast");
    in_place(bytes, "MPI_Ibcast", [&](void* data, MPI_Request* request) {
      return MPI_Ibcast(data, count, MPI_BYTE, root, all_, request);
    });
  }

  void share_around(std::span<std::byte> shares) override {
    const int count = count_of(shares.size() / size(), "a rank's share");
    in_place(shares, "MPI_Iallgather", [&](void* data, MPI_Request* request) {
      return MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, data, count, MPI_BYTE, all_, request);
    });
  }

  std::vector<std::vector<int>> gather(std::span<const int> mine, Among among) override {
    const mpi::OwnedComm& comm = among == Among::all ? all_ : node_;
    const int count = static_cast<int>(mine.size());
    std::vector<int> counts(comm.size());
    between_barriers("MPI_Iallgather", [&](MPI_Request* request) {
      return MPI_Iallgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, comm, request);
    });
    std::vector<int> starts(comm.size() + 1);
    std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
    std::vector<int> joined(starts.back());
    between_barriers("MPI_Iallgatherv", [&](MPI_Request* request) {
      return MPI_Iallgatherv(mine.data(), count, MPI_INT, joined.data(), counts.data(), starts.data(), MPI_INT,
                             comm, request);
    });
    std::vector<std::vector<int>> lists(comm.size());
    for (int i = 0; i < comm.size(); ++i)
      lists[i].assign(joined.begin() + starts[i], joined.begin() + starts[i + 1]);
    return lists;
  }

  void sleep_until_all_arrive() override {
    if (alone()) return;
    MPI_Request request = MPI_REQUEST_NULL;
    check(MPI_Ibarrier(all_, &request), "MPI_Ibarrier");
    for (; !mpi::has_completed(request); std::this_thread::sleep_for(std::chrono::milliseconds(10)))
      alarm_.listen();
  }

  std::shared_ptr<Communicator> first_ranks(int count) override {
    MPI_Comm part = MPI_COMM_NULL;
    check(MPI_Comm_split(all_, rank() < count ? 0 : MPI_UNDEFINED, 0, &part), "MPI_Comm_split");
    return part == MPI_COMM_NULL ? nullptr : mpi_communicator(mpi::OwnedComm(part));
  }

  std::unique_ptr<HaloExchange> connect(const HaloSpec& spec) override {
    mpi::require_running();
    return mpi::connect(*this, all_, node_, alarm_, spec);
  }

 private:
  struct Staging {
    mpi::PolledMaximum<Comparison> comparison;
    alignas(double) std::array<std::byte, 1 << 15> bytes;
  };

  void start_maximum(const Comparison& mine) override {
    mpi::require_running();
    alarm_.require_silent();
    staging_->comparison.start(all_, mine);
  }
  const Comparison* finished_maximum() override {
    const Comparison* const result = staging_->comparison.poll(all_);
    if (result == nullptr) listen_now_and_then();
    return result;
  }
  void raise_alarm(Status status) noexcept override { alarm_.raise(status); }

  /// Whether this is the only rank. If it is not, this first waits until the ranks have agreed on their call.
  bool alone() {
    if (size() == 1) return true;
    mpi::require_running();
    alarm_.require_silent();
    await_agreement();
    return false;
  }

  void listen_now_and_then() {
    // Most waits end after fewer polls than this.
    constexpr unsigned polls_between_probes = 64;
    if (++polls_ % polls_between_probes == 0 || alarm_.has_sounded()) alarm_.listen();
  }

  void wait_or_leave(const char* call, FunctionRef<int(MPI_Request*)> start) {
    complete(call, start, [&] { listen_now_and_then(); });
  }

  /// Runs an operation on the caller's own buffers, which must never be left unfinished. The second barrier
  /// keeps a rank from raising the alarm while another still waits in the first.
  void between_barriers(const char* call, FunctionRef<int(MPI_Request*)> start) {
    const auto barrier = [&] {
      if (!alone())
        wait_or_leave("MPI_Ibarrier", [&](MPI_Request* request) { return MPI_Ibarrier(all_, request); });
    };
    barrier();
    complete(call, start);
    barrier();
  }

  void in_place(std::span<std::byte> bytes, const char* call, FunctionRef<int(void*, MPI_Request*)> start) {
    if (alone()) return;
    auto& staged = staging_->bytes;
    if (bytes.size() > staged.size())
      return between_barriers(call, [&](MPI_Request* request) { return start(bytes.data(), request); });
    std::ranges::copy(bytes, staged.begin());
    wait_or_leave(call, [&](MPI_Request* request) { return start(staged.data(), request); });
    std::copy_n(staged.begin(), bytes.size(), bytes.begin());
  }

  template <class T>
  void reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation) {
    const int count = count_of(values.size(), "a sum");
    in_place(std::as_writable_bytes(values), "MPI_Iallreduce", [&](void* data, MPI_Request* request) {
      return MPI_Iallreduce(MPI_IN_PLACE, data, count, type, operation, all_, request);
    });
  }

  /// This member comes first, so that the MPI communicators have not yet been moved in if its allocation fails.
  std::unique_ptr<Staging> staging_ = std::make_unique<Staging>();
  mpi::OwnedComm all_, node_;
  mpi::Alarm alarm_{all_};

  unsigned polls_ = 0;
};

}  // namespace

// Fails on every rank if any rank cannot allocate its communicator.
std::shared_ptr<Communicator> mpi_communicator(MPI_Comm comm) {
  mpi::OwnedComm all(duplicate(comm));
  mpi::OwnedComm node(node_of(all));
  MPI_Comm ours = all;
  std::shared_ptr<Communicator> made;
  int failed = 0;
  try {
    made = std::make_shared<MpiCommunicator>(std::move(all), std::move(node));
  } catch (const std::bad_alloc&) {
    failed = 1;
  }
  complete("MPI_Iallreduce", [&](MPI_Request* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, ours, request);
  });
  if (failed != 0) throw std::bad_alloc();
  return made;
}

MPI_Comm from_fortran(int handle) {
  require_started();
  MPI_Comm comm = MPI_Comm_f2c(handle);
  // An uninitialised handle gives a null value, in those MPI implementations that check the handle.
  if (comm == MPI_Comm{}) refuse("comm is {}, which names no communicator", handle);
  return comm;
}

}  // namespace ql
