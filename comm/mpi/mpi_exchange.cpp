#include "comm/mpi/mpi_exchange.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "arch/buffer.hpp"
#include "comm/node_memory.hpp"
#include "comm/staged_exchange.hpp"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace ql::mpi {
namespace {

/// Counters lie two cache lines apart, since the hardware prefetches lines in pairs.
constexpr std::size_t apart = 128;

/// Each route has a mailbox at the start of its receiver's shared block. The counters count uses of the
/// exchange. Only the sender writes `delivered`, and only the receiver writes `consumed`.
struct Mailbox {
  alignas(apart) std::uint64_t delivered;
  alignas(apart) std::uint64_t consumed;
  /// The offset of the route's message from the start of the block.
  std::size_t offset;
};

static_assert(std::atomic_ref<std::uint64_t>::is_always_lock_free, "a lock would not reach other processes");

void announce(std::uint64_t& counter, std::uint64_t use) {
  std::atomic_ref(counter).store(use, std::memory_order_release);
}

/// Message lengths are counted in floats, the smallest item in a message, so that an int count can reach 8 GiB.
int words_in(std::size_t bytes) { return count_of(bytes / sizeof(float), "a face of 8 GiB"); }

/// The node rank of a rank, if it is on this node.
std::optional<int> on_node(MPI_Comm all, MPI_Comm node, int rank) {
  MPI_Group from = MPI_GROUP_NULL;
  MPI_Group to = MPI_GROUP_NULL;
  int translated = MPI_UNDEFINED;
  MPI_Comm_group(all, &from);
  MPI_Comm_group(node, &to);
  MPI_Group_translate_ranks(from, 1, &rank, to, &translated);
  MPI_Group_free(&from);
  MPI_Group_free(&to);
  return translated == MPI_UNDEFINED ? std::nullopt : std::optional(translated);
}

/// The MPI standard has no way to ask this, so the implementations' own extensions are used.
bool is_cuda_aware() {
  int aware = 0;
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  aware = MPIX_Query_cuda_support();
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  check(MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &aware), "MPIX_GPU_query_support");
#endif
  return aware != 0;
}

class Requests {
 public:
  Requests() = default;
  Requests(const Requests&) = delete;
  Requests& operator=(const Requests&) = delete;
  ~Requests() {
    if (finalized()) return;
    for (MPI_Request& request : list_)
      if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
  }

  bool active() const { return active_; }

  MPI_Request* add() { return &list_.emplace_back(MPI_REQUEST_NULL); }

  void start() {
    if (!list_.empty()) check(MPI_Startall(static_cast<int>(list_.size()), list_.data()), "MPI_Startall");
    active_ = !list_.empty();
  }

  bool test() {
    if (!active_) return true;
    // MPI_STATUSES_IGNORE is avoided, because GCC takes MPICH's definition of it for an array that is too
    // short.
    statuses_.resize(list_.size());
    int done = 0;
    check(MPI_Testall(static_cast<int>(list_.size()), list_.data(), &done, statuses_.data()), "MPI_Testall");
    active_ = done == 0;
    return !active_;
  }

 private:
  std::vector<MPI_Request> list_;
  std::vector<MPI_Status> statuses_;
  bool active_ = false;
};

/// A rank on the same node packs straight into this rank's halo, once this rank has finished reading the
/// previous halo. Another exchange nearly always runs between two uses of this one, so the sender seldom has to
/// wait.
class MpiExchange final : public HaloExchange {
 public:
  MpiExchange(Communicator& ranks, const OwnedComm& all, const OwnedComm& node, Alarm& alarm,
              const HaloSpec& spec)
      : ranks_(ranks), alarm_(alarm), memory_(*spec.memory) {
    const std::size_t head = spec.routes.size() * sizeof(Mailbox);
    if (spec.transport == Transport::shared && memory_.device == nullptr)
      shared_ = NodeMemory::create(ranks_, head + spec.halo_bytes());
    // Since `together` is collective, it also ensures that the offsets are written before any rank reads them.
    ranks_.together([&] {
      if (!shared_) {
        own_halo_ = Buffer(*spec.memory, spec.halo_bytes());
        spec.memory->zero(own_halo_.data(), own_halo_.bytes());
        halo_ = own_halo_.data();
        return;
      }
      halo_ = shared_->block(node.rank()) + head;
      for (std::size_t i = 0; i < spec.routes.size(); ++i)
        mailbox(node.rank(), i).offset = head + spec.halo_offset(i);
      std::atomic_thread_fence(std::memory_order_seq_cst);
    });
    ranks_.together([&] {
      for (std::size_t i = 0; i < spec.routes.size(); ++i) add_route(all, node, spec, i);
    });
  }
  MpiExchange(const MpiExchange&) = delete;
  MpiExchange& operator=(const MpiExchange&) = delete;
  ~MpiExchange() override {
    // After an alarm, MPI may still be sending from these buffers or receiving into them, so they are not
    // freed.
    if (!receives_.active() && !sends_.active()) return;
    for (Buffer& buffer : send_buffers_) buffer.abandon();
    own_halo_.abandon();
    [[maybe_unused]] const NodeMemory* const left_to_mpi = shared_.release();
  }

  void* message(std::size_t route) const override { return messages_[route]; }
  const void* halo() const override { return halo_; }

  void open() override {
    require_running();
    alarm_.require_silent();
    if (memory_.device == nullptr && ranks_.call_is_agreed()) receives_.start();
    spin_wait([&] {
      return or_listen(
          std::ranges::all_of(outgoing_, [&](Mailbox* box) { return has_reached(box->consumed); }));
    });
    sent_ = false;
  }

  void send() override {
    if (memory_.device != nullptr) return memory_.device->mark();
    send_if_agreed();
  }

  bool test() override {
    // MPI does not wait for a GPU, which may still be reading the previous halo or packing the faces.
    if (!sent_ && memory_.device != nullptr && !memory_.device->has_passed_mark()) return false;
    if (!send_if_agreed()) return false;
    // Both receives and sends are tested every time, since either may need a call of MPI to make progress.
    const bool received = receives_.test();
    const bool sent = sends_.test();
    return or_listen(received && sent &&
                     std::ranges::all_of(incoming_, [&](Mailbox* box) { return has_reached(box->delivered); }));
  }

  void close() override {
    for (Mailbox* box : incoming_) announce(box->consumed, use_);
  }

 private:
  Mailbox& mailbox(int node_rank, std::size_t route) const {
    return reinterpret_cast<Mailbox*>(shared_->block(node_rank))[route];
  }

  /// Nothing is sent before the ranks have agreed on their call, so a call on which they differ leaves the
  /// exchange as it was. Meanwhile the caller goes on computing its interior.
  bool send_if_agreed() {
    if (sent_ || !ranks_.call_is_agreed()) return sent_;
    if (!receives_.active()) receives_.start();
    sends_.start();
    ++use_;
    for (Mailbox* box : outgoing_) announce(box->delivered, use_);
    sent_ = true;
    return true;
  }

  bool has_reached(std::uint64_t& counter) const {
    return std::atomic_ref(counter).load(std::memory_order_acquire) >= use_;
  }

  bool or_listen(bool done) const {
    if (!done) alarm_.listen();
    return done;
  }

  void add_route(const OwnedComm& all, const OwnedComm& node, const HaloSpec& spec, std::size_t i) {
    const Route& route = spec.routes[i];
    // A stencil has at most a few hundred routes.
    ensure(i < maximum_tag, "every route has a tag");
    const int tag = static_cast<int>(i);
    if (shared_ && on_node(all, node, route.from_rank)) {
      incoming_.push_back(&mailbox(node.rank(), i));
    } else {
      check(MPI_Recv_init(halo_ + spec.halo_offset(i), words_in(route.receive_bytes), MPI_FLOAT,
                          route.from_rank, tag, all, receives_.add()),
            "MPI_Recv_init");
    }
    if (const auto neighbour = shared_ ? on_node(all, node, route.to_rank) : std::nullopt) {
      outgoing_.push_back(&mailbox(*neighbour, i));
      messages_.push_back(shared_->block(*neighbour) + outgoing_.back()->offset);
    } else {
      messages_.push_back(send_buffers_.emplace_back(*spec.memory, route.send_bytes).data());
      check(MPI_Send_init(messages_.back(), words_in(route.send_bytes), MPI_FLOAT, route.to_rank, tag, all,
                          sends_.add()),
            "MPI_Send_init");
    }
  }

  Communicator& ranks_;
  Alarm& alarm_;
  const abi::Memory& memory_;
  std::unique_ptr<NodeMemory> shared_;
  Buffer own_halo_;
  std::vector<Buffer> send_buffers_;
  std::byte* halo_ = nullptr;
  std::vector<void*> messages_;
  Requests receives_, sends_;
  std::vector<Mailbox*> incoming_, outgoing_;
  std::uint64_t use_ = 0;
  bool sent_ = false;
};

}  // namespace

std::unique_ptr<HaloExchange> connect(Communicator& ranks, const OwnedComm& all, const OwnedComm& node,
                                      Alarm& alarm, const HaloSpec& spec) {
  if (spec.memory->device != nullptr &&
      ranks.maximum_of(spec.memory->device->is_cuda && is_cuda_aware() ? 0 : 1) > 0)
    return connect_through_cpu(ranks, spec);
  return std::make_unique<MpiExchange>(ranks, all, node, alarm, spec);
}

}  // namespace ql::mpi
