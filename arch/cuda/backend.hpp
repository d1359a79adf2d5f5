#pragma once

#include "kernels/abi/backend.hpp"

namespace ql::arch::cuda {

/// Null in a build without nvcc.
extern const abi::Backend* const built;

}  // namespace ql::arch::cuda
