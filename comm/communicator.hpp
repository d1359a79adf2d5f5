// The ranks that share a lattice. Everything above this folder is written as if there were many.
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

/// Something that every rank must pass alike to a call: its name, and the value or a digest of it.
struct CallArgument {
  const char* name;
  std::int64_t value;
};

/// Unless it says otherwise, every function is collective and gives all ranks the same result.
class Communicator {
 public:
  virtual ~Communicator() = default;

  /// These three involve no other rank.
  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// Among the ranks that share this node's memory.
  virtual int node_rank() const = 0;

  virtual void sum(std::span<double> values) = 0;
  virtual void sum(std::span<std::int64_t> values) = 0;
  virtual void maximum(std::span<double> values) = 0;
  virtual void exclusive_or(std::span<std::uint32_t> values) = 0;
  virtual void broadcast(std::string& text, int root) = 0;
  /// These two refuse 2 GiB or more from a rank.
  virtual void broadcast(std::span<std::byte> bytes, int root) = 0;
  /// Fills equal shares, one for each rank, of which this rank's is already there.
  virtual void share_around(std::span<std::byte> shares) = 0;

  enum class Among { all, node };
  /// Each rank's list, by rank or by node rank.
  virtual std::vector<std::vector<int>> gather(std::span<const int> mine, Among among) = 0;

  /// A barrier that leaves the core to others.
  virtual void sleep_until_all_arrive() = 0;

  /// A communicator of ranks 0 to count - 1. Null on the others.
  virtual std::shared_ptr<Communicator> first_ranks(int count) = 0;

  virtual std::unique_ptr<HaloExchange> connect(const HaloSpec& spec) = 0;

  /// Opens a file that every rank must be able to see.
  std::unique_ptr<ParallelFile> open(const std::string& path, FileAccess access);

  double maximum_of(double value) {
    maximum({&value, 1});
    return value;
  }

  /// Whether it holds on any rank. This is the quickest reduction.
  bool on_any_rank(bool holds);

  /// Does work that involves no other rank. If it throws anywhere, every rank throws the lowest such rank's
  /// error.
  void together(FunctionRef<void()> local_work);

  /// Refuses, on every rank, a value that differs between ranks.
  void require_same(std::string_view what, const std::string& value);

  /// Starts to compare a call with that of the other ranks, and returns at once, so that local work can hide
  /// the reduction. `refusal` is an error that this rank has found in its own arguments. Every later
  /// communication first waits for the comparison, so ranks that differ never exchange anything else.
  void begin_call(const char* function, std::span<const CallArgument> arguments,
                  const std::optional<Error>& refusal = {});
  /// Whether the comparison is over. If the ranks differ or one has a refusal, it throws the same error on all.
  bool call_is_agreed();
  /// Waits for that.
  void await_agreement();
  /// How many calls have begun. It involves no other rank, and is the same on all.
  std::int64_t calls() const { return calls_; }

  /// To be called with an error that ends a call. A failed allocation may have struck this rank alone, outside
  /// `together`. The other ranks are then released from whatever they wait for, with the same status, and all
  /// later communication fails.
  void release_others(Status status) noexcept;

 protected:
  /// A flag for refusals, the function, and its arguments; then the complement of each.
  using Comparison = std::array<std::int64_t, 16>;

  /// A maximum over ranks that the caller polls for. Only a communicator of several ranks needs these.
  virtual void start_maximum(const Comparison& /*mine*/) {}
  virtual const Comparison* finished_maximum() { return nullptr; }
  virtual void raise_alarm(Status /*status*/) noexcept {}

 private:
  /// Throws the error of the lowest rank that has one, if any has.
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
