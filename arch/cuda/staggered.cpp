#include "arch/cuda/dslash.hpp"
#include "kernels/staggered/dslash.hpp"

namespace ql::arch::cuda {
namespace {

struct OneSource {
  static constexpr int capacity = 1;
  static constexpr int count = 1;
  int sources[capacity];
};

template <class F>
inline QL_INLINE void staggered_at(const abi::StaggeredDslash& args, std::int64_t step, int source) {
  if (!has_converged(args.stencil.converged, source))
    staggered_step<F>(args, step, OneSource{{source}}, Operands{});
}

}  // namespace

constinit const abi::StaggeredKernels staggered{
    .dslash = {queue_dslash<staggered_at<Format64>, 5>, queue_dslash<staggered_at<Format32>>,
               queue_dslash<staggered_at<Format16>>},
    .pack = {spread<pack_whole<Format64, abi::colours>>, spread<pack_whole<Format32, abi::colours>>,
             spread<pack_whole<Format16, abi::colours>>},
};

}  // namespace ql::arch::cuda
