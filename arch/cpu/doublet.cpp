#include "arch/cpu/target.hpp"
#include "kernels/wilson/dslash.hpp"
#include "kernels/wilson/schur.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::WilsonKernels doublet{
    .dslash = {many_blocks_sweep<Format64, 2>, many_blocks_sweep<Format32, 2>, many_blocks_sweep<Format16, 2>},
    .fused = {{wilson_schur<Format64, 2>, wilson_schur<Format32, 2>, wilson_schur<Format16, 2>},
              {wilson_remainder<Format64, 2>, wilson_remainder<Format32, 2>, wilson_remainder<Format16, 2>}},
    .substitute = {},
    .diagonal = {doublet_diagonal<Format64>, doublet_diagonal<Format32>, doublet_diagonal<Format16>},
    .pack = {wilson_pack<Format64>, wilson_pack<Format32>, wilson_pack<Format16>},
};

}  // namespace ql::arch::QL_TARGET
