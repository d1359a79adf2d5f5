#include "arch/cpu/target.hpp"
#include "kernels/gauge/stout.hpp"
#include "kernels/gauge/unitarise.hpp"
#include "kernels/staggered/force.hpp"
#include "kernels/wilson/force.hpp"
#include "kernels/wilson/hopping_term.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::ForceKernels forces{
    .add_antihermitian = add_antihermitian<Complex64>,
    .move_links = exponentiate<Complex64, Rounding::fastest>,
    .dslash = dslash_force<Complex64>,
    .pack = wilson_pack<Format64>,
    .leaf_factors = leaf_factors<Complex64>,
    .log_det = site_log_det<Complex64>,
    .pull_back = pull_back<Complex64>,
    .log_jacobian = log_jacobian<Complex64>,
    .outer_products = add_outer_products<Complex64>,
    .unitarise_gradient = unitarise_gradient<Complex64>,
    .force_of_gradient = add_force_of_gradient<Complex64>,
};

}  // namespace ql::arch::QL_TARGET
