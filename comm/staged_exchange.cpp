#include "comm/staged_exchange.hpp"

#include "arch/buffer.hpp"

namespace ql {
namespace {

class StagedExchange final : public HaloExchange {
 public:
  StagedExchange(Communicator& comm, const HaloSpec& spec)
      : spec_(spec),
        device_(*spec.memory->device),
        on_cpu_(comm.connect({spec.routes, device_.staging, Transport::messages})) {
    comm.together([&] {
      halo_ = Buffer(*spec.memory, spec.halo_bytes());
      for (const Route& route : spec.routes) messages_.emplace_back(*spec.memory, route.send_bytes);
    });
  }

  void* message(std::size_t route) const override { return messages_[route].data(); }
  const void* halo() const override { return halo_.data(); }

  void open() override { on_cpu_->open(); }

  void send() override {
    device_.mark();
    stage_ = Stage::packing;
  }

  bool test() override {
    // At the mark the faces are packed, and the previous halo has been read.
    if (stage_ == Stage::packing && device_.has_passed_mark()) {
      for (std::size_t i = 0; i < messages_.size(); ++i)
        device_.copy_aside(on_cpu_->message(i), message(i), messages_[i].bytes());
      stage_ = Stage::leaving;
    }
    if (stage_ == Stage::leaving && device_.copied_aside()) {
      on_cpu_->send();
      stage_ = Stage::travelling;
    }
    if (stage_ == Stage::travelling && on_cpu_->test()) {
      device_.copy_aside(halo_.data(), on_cpu_->halo(), halo_.bytes());
      stage_ = Stage::arriving;
    }
    return stage_ == Stage::arriving && device_.copied_aside();
  }

  void close() override { on_cpu_->close(); }

 private:
  enum class Stage { packing, leaving, travelling, arriving };

  HaloSpec spec_;
  const abi::Device& device_;
  std::unique_ptr<HaloExchange> on_cpu_;
  Buffer halo_;
  std::vector<Buffer> messages_;
  Stage stage_ = Stage::packing;
};

}  // namespace

std::unique_ptr<HaloExchange> connect_through_cpu(Communicator& comm, const HaloSpec& spec) {
  return std::make_unique<StagedExchange>(comm, spec);
}

}  // namespace ql
