// The halo exchange of one stencil, which is set up once and then used for every sweep.
#pragma once

#include <cstddef>
#include <vector>

#include "kernels/abi/backend.hpp"

namespace ql {

/// A route is one outgoing and one incoming message. Every rank lists the same routes in the same order, so
/// that what one rank sends along a route is what another receives along it.
struct Route {
  int to_rank, from_rank;
  std::size_t send_bytes, receive_bytes;
};

enum class Transport {
  messages,
  /// Ranks on one node pack their faces straight into each other's halos. Ranks on different nodes use
  /// messages.
  shared,
};

struct HaloSpec {
  std::vector<Route> routes;
  const abi::Memory* memory;
  Transport transport;

  /// The offset in bytes of a route's incoming message in the halo. The messages follow one another with no
  /// gaps.
  std::size_t halo_offset(std::size_t route) const {
    std::size_t offset = 0;
    for (std::size_t i = 0; i < route; ++i) offset += routes[i].receive_bytes;
    return offset;
  }
  std::size_t halo_bytes() const { return halo_offset(routes.size()) + abi::halo_padding; }
};

/// To exchange halos, call `open`, pack each `message`, call `send`, call `test` until it returns true, read
/// the `halo`, and call `close`. The thread that created the exchange must call open, send, test and close. Any
/// thread may pack and read.
class HaloExchange {
 public:
  virtual ~HaloExchange() = default;

  virtual void* message(std::size_t route) const = 0;
  virtual const void* halo() const = 0;

  /// Returns when the messages may be written.
  virtual void open() = 0;
  virtual void send() = 0;
  /// Lets the messages make progress, and says whether all have arrived.
  virtual bool test() = 0;
  virtual void close() = 0;
};

}  // namespace ql
