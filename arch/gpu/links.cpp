// The GPU kernels that depend only on the links, including those of the clover term.
#include "arch/gpu/launch.hpp"
#include "kernels/gauge/staples.hpp"
#include "kernels/gauge/unitarise.hpp"
#include "kernels/wilson/exponential.hpp"

namespace ql::arch::QL_TARGET {
namespace {

void queue_inversion(const abi::CloverInvert& args, abi::Range vectors) {
  if (args.doublet) return spread<invert_doublet_clover<Complex64>>(args, vectors);
  if (args.twisted_out != nullptr) return spread<invert_twisted_clover<Complex64>>(args, vectors);
  spread<invert_hermitian_clover<Complex64>>(args, vectors);
}

}  // namespace

constinit const abi::LinkKernels links{
    .path_sum = spread<path_sum<Complex64, Rounding::same_everywhere>>,
    .quick_path_sum = spread<path_sum<Complex64, Rounding::fastest>>,
    .exponentiate = spread<exponentiate<Complex64, Rounding::same_everywhere>>,
    .project = spread<project_to_group<Complex64>>,
    .staples = spread<sum_staples<Complex64>>,
    .unitarise = spread<unitarise<Complex64>>,
    .trace = spread<trace<Complex64>>,
    .pack = spread<pack_whole<Format64, abi::matrix_size>>,
};

constinit const abi::CloverKernels clover{
    .assemble = spread<assemble_clover<Complex64>>,
    .invert = queue_inversion,
    .exponentiate = spread<exponentiate_clover<Complex64>>,
};

}  // namespace ql::arch::QL_TARGET
