// Stands in for present.cpp in a build without nvcc.
#include "arch/cuda/backend.hpp"

namespace ql::arch::cuda {

constinit const abi::Backend* const built = nullptr;

}  // namespace ql::arch::cuda
