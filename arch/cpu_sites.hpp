// The site and layout kernels of the CPU. They use no vector instructions, so all back ends share one copy.
#pragma once

#include "kernels/abi/layout.hpp"

namespace ql::arch {

extern const abi::SiteKernels cpu_sites;
extern const abi::LayoutKernels cpu_layout;

}  // namespace ql::arch
