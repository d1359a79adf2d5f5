// The memory of back ends that run on the CPU.
#pragma once

#include "kernels/abi/backend.hpp"

namespace ql::arch {

/// Large blocks lie in transparent huge pages, where the system has them.
extern const abi::Memory cpu_memory;

}  // namespace ql::arch
