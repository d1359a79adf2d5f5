#include "arch/cpu/target.hpp"
#include "kernels/staggered/dslash.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::StaggeredKernels staggered{
    .dslash = {staggered_dslash<Format64>, staggered_dslash<Format32>, staggered_dslash<Format16>},
    .pack = {pack_whole<Format64, abi::colours>, pack_whole<Format32, abi::colours>,
             pack_whole<Format16, abi::colours>},
};

}  // namespace ql::arch::QL_TARGET
