#include "kernels/algebra.hpp"
#include "arch/generic/target.hpp"
#include "kernels/convert.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::AlgebraKernels algebra{
    .run = {run_algebra<Complex64>, run_algebra<Complex32>},
    .convert = {{nullptr, widen<Complex64, Complex32>}, {narrow<Complex32, Complex64>, nullptr}},
};

}  // namespace ql::arch::QL_TARGET
