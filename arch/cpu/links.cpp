#include "kernels/gauge/links.hpp"
#include "arch/cpu/target.hpp"
#include "kernels/gauge/group.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::LinkKernels links{
    .path_sum = path_sum<Complex64>,
    .rotate = rotate_links<Complex64>,
    .trace = trace<Complex64>,
    .pack = pack_whole<Format64, abi::matrix_size>,
};

}  // namespace ql::arch::QL_TARGET
