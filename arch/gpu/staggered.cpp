#include "arch/gpu/dslash.hpp"
#include "kernels/staggered/dslash.hpp"

namespace ql::arch::QL_TARGET {
namespace {

template <class F>
inline QL_INLINE void staggered_at(const abi::StaggeredDslash& args, std::int64_t step, int source) {
  if (has_converged(args.stencil.converged, source)) return;
  StoredLinks<F> links(args.stencil, args.stencil.table.vectors[step]);
  staggered_block<F>(args, {step, source}, links, [](std::ptrdiff_t /*neighbour*/) QL_LAMBDA {});
}

}  // namespace

constinit const abi::StaggeredKernels staggered{
    .dslash = {queue_dslash<staggered_at<Format64>, 4>, queue_dslash<staggered_at<Format32>>,
               queue_dslash<staggered_at<Format16>>},
    .fused = {},
    .pack = {spread<pack_whole<Format64, abi::colours>>, spread<pack_whole<Format32, abi::colours>>,
             spread<pack_whole<Format16, abi::colours>>},
};

}  // namespace ql::arch::QL_TARGET
