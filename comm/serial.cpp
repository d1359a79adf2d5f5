// The communicator of a program with one rank.
#include <utility>

#include "arch/buffer.hpp"
#include "comm/communicator.hpp"

namespace ql {
namespace {

/// Every route leads back to this rank, so faces are packed straight into the halo.
class Loopback final : public HaloExchange {
 public:
  explicit Loopback(HaloSpec spec) : spec_(std::move(spec)), halo_(*spec_.memory, spec_.halo_bytes()) {
    spec_.memory->zero(halo_.data(), halo_.bytes());
  }

  void* message(std::size_t route) const override { return halo_.data() + spec_.halo_offset(route); }
  const void* halo() const override { return halo_.data(); }
  void open() override {}
  void send() override {}
  bool test() override { return true; }
  void close() override {}

 private:
  HaloSpec spec_;
  Buffer halo_;
};

class SerialCommunicator final : public Communicator {
 public:
  int rank() const override { return 0; }
  int size() const override { return 1; }
  int node_rank() const override { return 0; }
  void sum(std::span<double> /*values*/) override {}
  void sum(std::span<std::int64_t> /*values*/) override {}
  void maximum(std::span<double> /*values*/) override {}
  void exclusive_or(std::span<std::uint32_t> /*values*/) override {}
  void broadcast(std::string& /*text*/, int /*root*/) override {}
  void broadcast(std::span<std::byte> /*bytes*/, int /*root*/) override {}
  void share_around(std::span<std::byte> /*shares*/) override {}
  std::vector<std::vector<int>> gather(std::span<const int> mine, Among /*among*/) override {
    return {{mine.begin(), mine.end()}};
  }
  void sleep_until_all_arrive() override {}
  std::shared_ptr<Communicator> first_ranks(int /*count*/) override { return serial_communicator(); }
  std::unique_ptr<HaloExchange> connect(const HaloSpec& spec) override {
    return std::make_unique<Loopback>(spec);
  }
};

}  // namespace

std::shared_ptr<Communicator> serial_communicator() { return std::make_shared<SerialCommunicator>(); }

}  // namespace ql
