// A stream of the emulated GPU, which the stand-in for cuBLAS uses too.
#pragma once

#include <cuda_runtime.h>

#include <deque>

struct EmulatedStream {
  ql::test::gpu::Counts* counts;
  std::deque<std::function<void()>> waiting{};
  std::size_t done = 0;
  bool asked = false;
};
