#include "kernels/simd/probes.hpp"
#include "arch/cpu/target.hpp"
#include "kernels/abi/probes.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::ProbeKernels probes{
    .multiply_adds = {multiply_adds<Complex64>, multiply_adds<Complex32>, multiply_adds<Complex32>},
    .triad = triad<Complex64>,
};

}  // namespace ql::arch::QL_TARGET
