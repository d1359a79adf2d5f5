#include "kernels/wilson/temporal_gauge.hpp"
#include "arch/cpu/target.hpp"

namespace ql::arch::QL_TARGET {

using namespace kernels;

constinit const abi::TemporalGaugeKernels temporal_gauge{
    .find_rotations = find_rotations<Complex32, Format64>,
    .pack = pack_whole<Format32, abi::matrix_size>,
    .rotate_links = {nullptr, rotate_links<Format32, Format64>, rotate_links<Format16, Format64>},
    .rotate_clover = {nullptr, rotate_clover<Format32, Format64>, rotate_clover<Format16, Format64>},
    .rotate_spinors = {nullptr, rotate_spinors<Format32>, rotate_spinors<Format16>},
};

}  // namespace ql::arch::QL_TARGET
