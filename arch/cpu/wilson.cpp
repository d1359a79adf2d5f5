#include "arch/cpu/target.hpp"
#include "kernels/wilson/dslash.hpp"
#include "kernels/wilson/schur.hpp"
#include "kernels/wilson/substitution.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::WilsonKernels wilson{
    .dslash = {wilson_dslash<Format64>, wilson_dslash<Format32>, wilson_dslash<Format16>},
    .fused = {{wilson_schur<Format64>, wilson_schur<Format32>, wilson_schur<Format16>},
              {wilson_remainder<Format64>, wilson_remainder<Format32>, wilson_remainder<Format16>}},
    .substitute = {nullptr, wilson_substitution<Format32>, wilson_substitution<Format16>},
    .diagonal = {wilson_diagonal<Format64>, wilson_diagonal<Format32>, wilson_diagonal<Format16>},
    .pack = {wilson_pack<Format64>, wilson_pack<Format32>, wilson_pack<Format16>},
};

}  // namespace ql::arch::QL_TARGET
