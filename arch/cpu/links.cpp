#include "arch/cpu/target.hpp"
#include "kernels/gauge/staples.hpp"
#include "kernels/gauge/unitarise.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::LinkKernels links{
    .path_sum = path_sum<Complex64, Rounding::same_everywhere>,
    .quick_path_sum = path_sum<Complex64, Rounding::fastest>,
    .exponentiate = exponentiate<Complex64, Rounding::same_everywhere>,
    .project = project_to_group<Complex64>,
    .staples = sum_staples<Complex64>,
    .unitarise = unitarise<Complex64>,
    .trace = trace<Complex64>,
    .pack = pack_whole<Format64, abi::matrix_size>,
};

}  // namespace ql::arch::QL_TARGET
