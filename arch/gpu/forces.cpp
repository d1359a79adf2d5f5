#include "arch/gpu/launch.hpp"
#include "kernels/gauge/stout.hpp"
#include "kernels/gauge/unitarise.hpp"
#include "kernels/staggered/force.hpp"
#include "kernels/wilson/force.hpp"
#include "kernels/wilson/hopping_term.hpp"

namespace ql::arch::QL_TARGET {

constinit const abi::ForceKernels forces{
    .add_antihermitian = spread<add_antihermitian<Complex64>>,
    .move_links = spread<exponentiate<Complex64, Rounding::fastest>>,
    .dslash = spread<dslash_force<Complex64>>,
    .pack = spread<wilson_pack<Format64>>,
    .leaf_factors = spread<leaf_factors<Complex64>>,
    .log_det = spread<site_log_det<Complex64>>,
    .pull_back = spread<pull_back<Complex64>>,
    .log_jacobian = spread<log_jacobian<Complex64>>,
    .outer_products = spread<add_outer_products<Complex64>>,
    .unitarise_gradient = spread<unitarise_gradient<Complex64>>,
    .force_of_gradient = spread<add_force_of_gradient<Complex64>>,
};

}  // namespace ql::arch::QL_TARGET
