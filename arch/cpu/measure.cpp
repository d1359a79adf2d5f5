#include "arch/cpu/target.hpp"
#include "kernels/measure/contractions.hpp"
#include "kernels/measure/hops.hpp"
#include "kernels/measure/mix.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::MeasureKernels measure{
    .hops = {covariant_hops<Format64>, covariant_hops<Format32>},
    .spin_products = spin_products<Complex64>,
    .baryon = baryon<Complex64>,
    .mix = mix_on_slice<Complex64>,
};

}  // namespace ql::arch::QL_TARGET
