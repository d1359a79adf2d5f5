// Kernels that measure the limits of the machine, with which the benchmarks are compared.
#pragma once

#include "kernels/abi/backend.hpp"

namespace ql::abi {

struct ProbeKernels {
  /// Does nothing but multiply-add in registers, and returns the number of flops.
  double (*multiply_adds[precisions])(std::int64_t rounds);
  /// a = b + 1.5 c on 64-bit complex vectors, with streaming stores.
  void (*triad)(void* a, const void* b, const void* c, Range vectors);
};

}  // namespace ql::abi
