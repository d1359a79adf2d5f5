#include "kernels/wilson.hpp"
#include "arch/generic/target.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::WilsonKernels wilson{
    .hop = {wilson_hop<Complex64>, wilson_hop<Complex32>},
    .site = {wilson_site<Complex64>, wilson_site<Complex32>},
    .pack = {wilson_pack<Complex64>, wilson_pack<Complex32>},
};

}  // namespace ql::arch::QL_TARGET
