// This header needs no test library, so that compare_kernels can be cross-compiled with it.
#pragma once

#include "checks/backend_check.hpp"

namespace ql::test {

/// Runs check_against_scalar for every family of kernels.
inline void check_all_kernels(const Coord& dims, const LatticeSettings& settings) {
  for (int family = 0; family < kernel_families; ++family)
    check_against_scalar(dims, settings, static_cast<KernelFamily>(family));
}

}  // namespace ql::test
