// A Communicator joins the ranks that share a lattice. Code that uses this folder is always written as if there
// were many ranks.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/function_ref.hpp"
#include "comm/halo_exchange.hpp"
#include "comm/parallel_file.hpp"

namespace ql {

/// An argument of a call that must be the same on every rank. It has a name, and a value or a hash of the
/// value.
struct CallArgument {
  const char* name;
  std::int64_t value;
};

/// Unless its comment says otherwise, every function is collective and gives all ranks the same result.
class Communicator {
 public:
  virtual ~Communicator() = default;

  /// rank, size and node_rank need no communication.
  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// This rank's number among the ranks that share this node's memory.
  virtual int node_rank() const = 0;

  virtual void sum(std::span<double> values) = 0;
  virtual void sum(std::span<std::int64_t> values) = 0;
  virtual void maximum(std::span<double> values) = 0;
  virtual void exclusive_or(std::span<std::uint32_t> values) = 0;
  virtual void broadcast(std::string& text, int root) = 0;
  /// This function and share_around fail if a rank would send 2 GiB or more.
  virtual void broadcast(std::span<std::byte> bytes, int root) = 0;
  /// An all-gather in place. `shares` has an equal part for each rank, and this rank's part must already be
  /// filled.
  virtual void share_around(std::span<std::byte> shares) = 0;

  enum class Among { all, node };
  /// Returns the lists of all ranks in the order of their rank, or those of this node in the order of
  /// node_rank.
  virtual std::vector<std::vector<int>> gather(std::span<const int> mine, Among among) = 0;

  /// A barrier in which a rank sleeps, so that other processes can use its core.
  virtual void sleep_until_all_arrive() = 0;

  /// Returns a communicator of the ranks 0 to count - 1. The other ranks get null.
  virtual std::shared_ptr<Communicator> first_ranks(int count) = 0;

  virtual std::unique_ptr<HaloExchange> connect(const HaloSpec& spec) = 0;

  /// Opens a file that every rank must be able to see.
  std::unique_ptr<ParallelFile> open(const std::string& path, FileAccess access);

  double maximum_of(double value) {
    maximum({&value, 1});
    return value;
  }

  /// Whether `holds` is true on any rank. This is the quickest reduction.
  bool on_any_rank(bool holds);

  /// Runs `local_work`, which must not communicate. If it throws on any rank, every rank throws the error of
  /// the lowest rank that failed.
  void together(FunctionRef<void()> local_work);
  /// Like `together`, but only rank 0 runs the work.
  void on_first_rank(FunctionRef<void()> local_work) {
    together([&] {
      if (rank() == 0) local_work();
    });
  }

  /// Refuses, on every rank, a value that differs between ranks.
  void require_same(std::string_view what, const std::string& value);

  /// Starts to compare a call's function and arguments with those of the other ranks. It returns at once, so
  /// that local work can hide the reduction. `refusal` is an error that this rank has found in its own
  /// arguments; with one, this function waits for the comparison and throws. Every later communication first
  /// waits for the comparison, so ranks whose calls differ never exchange anything else.
  void begin_call(const char* function, std::span<const CallArgument> arguments,
                  const std::optional<Error>& refusal = {});
  /// Whether the comparison that begin_call started has finished. If the calls differ, or a rank has passed a
  /// refusal, this throws the same error on all ranks.
  bool call_is_agreed();
  /// Waits until call_is_agreed returns true or throws.
  void await_agreement();
  /// The number of calls that have begun. It is the same on all ranks, and needs no communication.
  std::int64_t calls() const { return calls_; }

  /// Must be called with the status of any error that ends a call. An allocation may have failed on this rank
  /// alone, outside `together`. The other ranks then stop waiting and fail with the same status, and all later
  /// communication fails.
  void release_others(Status status) noexcept;

 protected:
  /// The first half holds a flag for a refusal, a hash of the function's name, and the arguments. The second
  /// half holds the bitwise complement of each.
  using Comparison = std::array<std::int64_t, 16>;

  /// These start a maximum over the ranks, and poll for its result, which stays until the next start. Only a
  /// communicator of several ranks needs to override them and raise_alarm.
  virtual void start_maximum(const Comparison& /*mine*/) {}
  virtual const Comparison* finished_maximum() { return nullptr; }
  virtual void raise_alarm(Status /*status*/) noexcept {}

 private:
  /// If any rank has an error, every rank throws the error of the lowest such rank.
  void share(const std::optional<Error>& error);

  std::int64_t calls_ = 0;
  bool comparing_ = false;
  /// Whether the latest communication has given every rank the same error.
  bool failed_together_ = false;
  std::array<const char*, std::tuple_size_v<Comparison> / 2> compared_{};
  std::optional<Error> refusal_;
};

/// This process alone, with no MPI.
std::shared_ptr<Communicator> serial_communicator();

}  // namespace ql
