#include "arch/cpu/target.hpp"
#include "kernels/wilson/exponential.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::CloverKernels clover{
    .assemble = assemble_clover<Complex64>,
    .invert = invert_clover<Complex64>,
    .exponentiate = exponentiate_clover<Complex64>,
};

}  // namespace ql::arch::QL_TARGET
