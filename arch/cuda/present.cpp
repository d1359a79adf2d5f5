// Links the kernels that nvcc has compiled into the library.
#include "arch/cuda/backend.hpp"

namespace ql::arch::cuda {

extern const abi::Backend backend;
constinit const abi::Backend* const built = &backend;

}  // namespace ql::arch::cuda
