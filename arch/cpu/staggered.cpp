#include "arch/cpu/target.hpp"
#include "kernels/staggered/schur.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::StaggeredKernels staggered{
    .dslash = {staggered_dslash<Format64>, staggered_dslash<Format32>, staggered_dslash<Format16>},
    .fused = {{staggered_schur<Format64>, staggered_schur<Format32>, staggered_schur<Format16>},
              {staggered_remainder<Format64>, staggered_remainder<Format32>, staggered_remainder<Format16>}},
    .pack = {pack_whole<Format64, abi::colours>, pack_whole<Format32, abi::colours>,
             pack_whole<Format16, abi::colours>},
};

}  // namespace ql::arch::QL_TARGET
