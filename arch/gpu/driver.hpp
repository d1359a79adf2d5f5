// What each vendor's run-time does for a GPU back end, apart from launching kernels. A Queue is held during
// every call after `open`.
#pragma once

#include "kernels/abi/backend.hpp"

namespace ql::arch::QL_TARGET::driver {

/// The run-time's description of an error, which is never freed. It is null after a success.
using Failure = const char*;

/// Work in one line is done in order. The second line has the copies of halos.
enum class Line { kernels, aside };
enum class Place { device, page_locked };

Failure count_devices(int& count);
/// Opens the two lines on a device, and gives the sizes of its memories and of its last cache.
Failure open(int number, abi::Device::Share& whole);
/// Makes the device the current one of the calling thread.
Failure select(int number);

/// A lack of room is no failure, but leaves `data` null.
Failure allocate(Place place, std::size_t bytes, void*& data);
Failure release(Place place, void* data);

/// These two only queue their work, the second in the line of the kernels.
Failure copy(Line line, void* to, const void* from, std::size_t bytes);
Failure zero(void* data, std::size_t bytes);

Failure wait(Line line);
Failure poll_aside(bool& is_done);
/// See abi::Device::mark.
Failure mark();
Failure poll_mark(bool& is_done);

}  // namespace ql::arch::QL_TARGET::driver
