#include "arch/cpu/target.hpp"
#include "kernels/mobius/dslash.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::MobiusKernels mobius{
    .hop = {mobius_hop<Format64>, mobius_hop<Format32>, mobius_hop<Format16>},
    .site = {mobius_site<Format64>, mobius_site<Format32>, mobius_site<Format16>},
    .pack = {mobius_pack<Format64>, mobius_pack<Format32>, mobius_pack<Format16>},
};

}  // namespace ql::arch::QL_TARGET
