#include "arch/cpu/target.hpp"
#include "kernels/wilson/block_dslash.hpp"
#include "kernels/wilson/schur.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::WilsonKernels wilson{
    .hop = {wilson_hop<Format64>, wilson_hop<Format32>, wilson_hop<Format16>},
    .schur = {wilson_schur<Format64>, wilson_schur<Format32>, wilson_schur<Format16>},
    .site = {wilson_site<Format64>, wilson_site<Format32>, wilson_site<Format16>},
    .pack = {wilson_pack<Format64>, wilson_pack<Format32>, wilson_pack<Format16>},
};

}  // namespace ql::arch::QL_TARGET
