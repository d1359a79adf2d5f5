#include "kernels/multigrid/matrices.hpp"
#include "arch/cpu/target.hpp"
#include "kernels/multigrid/coarse.hpp"
#include "kernels/multigrid/galerkin.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::MatrixKernels matrices{
    .multiply = {multiply_matrices<Complex64>, multiply_matrices<Complex32>},
    .restrict_to_lanes = restrict_to_lanes<Complex32>,
    .add_lanes = add_lanes<Complex32>,
    .prolong = prolong<Complex32>,
    .galerkin_to_lanes = galerkin_to_lanes<Complex32>,
    .pack_basis = pack_whole<Format32, abi::spinor_size>,
    .coarse = {nullptr, coarse_product<Format32>, coarse_product<Format16>},
    .pack_coarse = pack_coarse<Complex32>,
};

}  // namespace ql::arch::QL_TARGET
