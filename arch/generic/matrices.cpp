#include "kernels/matrices.hpp"
#include "arch/generic/target.hpp"
#include "kernels/coarse.hpp"
#include "kernels/transfer.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::MatrixKernels matrices{
    .multiply = {multiply_matrices<Complex64>, multiply_matrices<Complex32>},
    .project = project<Complex32>,
    .promote = promote<Complex32>,
    .coarse = coarse_product<Complex32>,
};

}  // namespace ql::arch::QL_TARGET
