#include "kernels/links.hpp"
#include "arch/generic/target.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::LinkKernels links{
    .path_sum = path_sum<Complex64>,
    .trace = trace<Complex64>,
    .pack = pack_matrices<Complex64>,
};

}  // namespace ql::arch::QL_TARGET
