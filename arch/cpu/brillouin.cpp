#include "arch/cpu/target.hpp"
#include "kernels/brillouin/dslash.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::BrillouinKernels brillouin{
    .dslash = {brillouin_dslash<Complex64>, brillouin_dslash<Complex32>},
    .pack_spinors = {pack_whole<Format64, abi::spinor_size>, pack_whole<Format32, abi::spinor_size>},
    .pack_links = {pack_whole<Format64, abi::matrix_size>, pack_whole<Format32, abi::matrix_size>},
};

}  // namespace ql::arch::QL_TARGET
