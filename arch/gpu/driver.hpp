// What each vendor's run-time does for a GPU back end, apart from launching kernels. A Queue is held during
// every call after `open`.
#pragma once

#include "kernels/abi/backend.hpp"

namespace ql::arch::QL_TARGET::driver {

/// The run-time's description of an error, which is never freed. It is null after a success.
using Failure = const char*;

/// Work in one line is done in order. The second line has the copies of halos.
enum class Line { kernels, aside };
/// The driver can move `movable` memory between the device and the CPU.
enum class Place { device, movable, page_locked };

struct Facts {
  std::size_t memory, free_memory, cache;
  /// The most fast memory that one block of threads can have.
  std::size_t block_memory;
  bool has_movable_memory;
};

Failure count_devices(int& count);
/// Opens the two lines on a device.
Failure open(int number, Facts& facts);
/// Makes the device the current one of the calling thread.
Failure select(int number);

/// A lack of room is no failure, but leaves `data` null.
Failure allocate(Place place, std::size_t bytes, void*& data);
Failure release(Place place, void* data);

abi::Holder holder_of(const void* data, int number);

/// These only queue their work, all but the first in the line of the kernels.
Failure copy(Line line, void* to, const void* from, std::size_t bytes);
Failure zero(void* data, std::size_t bytes);
/// Moves movable memory to this device, or to the CPU if the number is negative.
Failure move(void* data, std::size_t bytes, int number);

/// out = left right, or out += left right, for each entry of three lists of addresses on the device. The
/// matrices have 32-bit complex numbers, and are stored by columns that are `rows` apart.
struct Products {
  void* const* out;
  const void* const* left;
  const void* const* right;
  int count, rows, columns, inner;
  bool adds;
};
/// Whether the vendor's library for such products is installed. The first call loads it.
bool has_products();
Failure multiply(const Products& products);

Failure wait(Line line);
Failure wait_for_application();
Failure poll_aside(bool& is_done);
/// See abi::Device::mark.
Failure mark();
Failure poll_mark(bool& is_done);

}  // namespace ql::arch::QL_TARGET::driver
