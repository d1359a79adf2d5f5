// The exchange of one stencil's faces, set up once and used for every sweep.
#pragma once

#include <cstddef>
#include <vector>

#include "kernels/abi/backend.hpp"

namespace ql {

/// One message out and one in. Every rank lists the same routes in the same order, so that what one sends along
/// a route is what another receives along it.
struct Route {
  int to_rank, from_rank;
  std::size_t send_bytes, receive_bytes;
};

enum class Transport {
  messages,
  /// Ranks on one node pack straight into each other's halos. The others use messages.
  shared,
};

struct HaloSpec {
  std::vector<Route> routes;
  const abi::Memory* memory;
  Transport transport;

  /// Where a route's message lies in the halo. They follow one another with no gaps.
  std::size_t halo_offset(std::size_t route) const {
    std::size_t offset = 0;
    for (std::size_t i = 0; i < route; ++i) offset += routes[i].receive_bytes;
    return offset;
  }
  std::size_t halo_bytes() const { return halo_offset(routes.size()) + abi::halo_padding; }
};

/// One use is: open, pack each message, send, test until true, read the halo, close. The thread that made the
/// exchange makes these calls; any thread may pack and read.
class HaloExchange {
 public:
  virtual ~HaloExchange() = default;

  virtual void* message(std::size_t route) const = 0;
  virtual const void* halo() const = 0;

  /// Returns when the messages may be written.
  virtual void open() = 0;
  virtual void send() = 0;
  /// Moves messages along, and says whether all have arrived.
  virtual bool test() = 0;
  virtual void close() = 0;
};

}  // namespace ql
