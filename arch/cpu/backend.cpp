#include "arch/cpu/target.hpp"
#include "arch/cpu_memory.hpp"
#include "arch/cpu_sites.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::Backend backend{
    .name = QL_TARGET_NAME,
    .lanes = {Complex64::lanes, Complex32::lanes, Complex32::lanes},
    .interleaved = Complex64::interleaved,
    .numbers_per_load = {1, 1, 1},
    .memory = &cpu_memory,
    .blas = &blas,
    .wilson = &wilson,
    .doublet = &doublet,
    .brillouin = &brillouin,
    .mobius = &mobius,
    .staggered = &staggered,
    .clover = &clover,
    .temporal_gauge = &temporal_gauge,
    .links = &links,
    .forces = &forces,
    .matrices = &matrices,
    .measure = &measure,
    .sites = &cpu_sites,
    .layout = &cpu_layout,
    .probes = &probes,
};

}  // namespace ql::arch::QL_TARGET
