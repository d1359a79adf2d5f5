// The ranks that share a lattice. Everything above this folder is written as if there were many.
#pragma once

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

/// Every function but rank, size, node_rank and defer is collective, and gives all ranks the same result.
class Communicator {
 public:
  virtual ~Communicator() = default;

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

  /// Does work that involves no other rank. If it throws anywhere, every rank throws the lowest such rank's
  /// error.
  void together(FunctionRef<void()> local_work);

  /// Refuses, on every rank, a value that differs between ranks.
  void require_same(std::string_view what, const std::string& value);

  /// Keeps an error that this rank could not share, for the next `together` to throw on every rank.
  void defer(const Error& error);

 private:
  std::optional<Error> deferred_;
};

/// This process alone, with no MPI.
std::shared_ptr<Communicator> serial_communicator();

}  // namespace ql
