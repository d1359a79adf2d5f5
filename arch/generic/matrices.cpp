#include "kernels/matrices.hpp"
#include "arch/generic/target.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::MatrixKernels matrices{
    .multiply = {multiply_matrices<Complex64>, multiply_matrices<Complex32>},
};

}  // namespace ql::arch::QL_TARGET
