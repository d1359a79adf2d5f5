#include "arch/cpu/target.hpp"
#include "kernels/mobius/dslash.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::MobiusKernels mobius{
    .dslash = {mobius_dslash<Format64>, mobius_dslash<Format32>, mobius_dslash<Format16>},
    .diagonal = {mobius_diagonal<Format64>, mobius_diagonal<Format32>, mobius_diagonal<Format16>},
    .pack = {mobius_pack<Format64>, mobius_pack<Format32>, mobius_pack<Format16>},
    .scratch_bytes = mobius_scratch_bytes<Complex64, Complex32>,
};

}  // namespace ql::arch::QL_TARGET
