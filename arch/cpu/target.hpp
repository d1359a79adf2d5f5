// The files of this folder are compiled once per target, with that target's flags. Each fills one sub-table
// from the site kernels, unless the target's own folder has a file of the same name.
//
// The build defines QL_TARGET and QL_TARGET_NAME, and QL_TARGET_SIMD as the header that gives the complex
// vectors kernels::Complex64 and kernels::Complex32.
#pragma once

#include "kernels/abi/backend.hpp"
#include "kernels/simd/fixed_point.hpp"

#include QL_TARGET_SIMD

namespace ql::arch::QL_TARGET {

using Format64 = kernels::Floating<kernels::Complex64>;
using Format32 = kernels::Floating<kernels::Complex32>;
using Format16 = kernels::FixedPoint<kernels::Complex32>;

// Without these declarations the tables are local to their files, and a compiler's pass for a GPU drops them.
#ifndef QL_KERNELS_ONLY
extern const abi::BlasKernels blas;
extern const abi::WilsonKernels wilson, doublet;
extern const abi::BrillouinKernels brillouin;
extern const abi::MobiusKernels mobius;
extern const abi::StaggeredKernels staggered;
extern const abi::CloverKernels clover;
extern const abi::TemporalGaugeKernels temporal_gauge;
extern const abi::LinkKernels links;
extern const abi::ForceKernels forces;
extern const abi::MatrixKernels matrices;
extern const abi::MeasureKernels measure;
extern const abi::ProbeKernels probes;
extern const abi::Backend backend;
#endif

}  // namespace ql::arch::QL_TARGET
