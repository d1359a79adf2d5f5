#include "arch/cpu/target.hpp"
#include "kernels/blas/block_blas.hpp"
#include "kernels/blas/convert.hpp"
#include "kernels/blas/fused_blas.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::BlasKernels blas{
    .run = {run_blas<Format64>, run_blas<Format32>, run_blas<Format16>},
    .run_block = {run_block_blas<Complex64>, run_block_blas<Complex32>, nullptr},
    .convert = {{nullptr, convert<Format64, Format32>, convert<Format64, Format16>},
                {convert<Format32, Format64>, nullptr, convert<Format32, Format16>},
                {convert<Format16, Format64>, convert<Format16, Format32>, nullptr}},
};

}  // namespace ql::arch::QL_TARGET
