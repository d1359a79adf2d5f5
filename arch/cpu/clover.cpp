#include "kernels/wilson/clover.hpp"
#include "arch/cpu/target.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::CloverKernels clover{
    .assemble = assemble_clover<Complex64>,
    .invert = invert_clover<Complex64>,
};

}  // namespace ql::arch::QL_TARGET
