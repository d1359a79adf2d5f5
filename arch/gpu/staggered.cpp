#include "arch/gpu/dslash.hpp"
#include "kernels/staggered/dslash.hpp"

namespace ql::arch::QL_TARGET {
namespace {

template <class F, Region region>
inline QL_INLINE void staggered_at(const WithBlas<abi::StaggeredDslash>& args, std::int64_t step, int source) {
  if (has_converged(args.stencil.converged, source)) return;
  const std::int64_t vector = args.stencil.table.vectors[step];
  StoredLinks<F> links(args.stencil, vector);
  auto total = zero_colours<typename F::C>();
  add_staggered_hopping_term<F, region>(total, args.stencil, {step, source}, links,
                                        [](std::ptrdiff_t /*neighbour*/) QL_LAMBDA {});
  write_colours<F>(args, vector, source, total);
  args.then.template run<F, abi::colours>(vector, source);
}

template <class F>
void queue_staggered(const abi::StaggeredDslash& args, abi::Range steps) {
  constexpr int least_blocks = sizeof(typename F::C::Real) == sizeof(double) ? 2 : 0;
  if (args.stencil.table.halo == nullptr)
    return queue_dslash<staggered_at<F, Region::interior>, least_blocks>(args, steps);
  queue_dslash<staggered_at<F, Region::anywhere>>(args, steps);
}

}  // namespace

constinit const abi::StaggeredKernels staggered{
    .dslash = {queue_staggered<Format64>, queue_staggered<Format32>, queue_staggered<Format16>},
    .fused = {},
    .pack = {spread<pack_whole<Format64, abi::colours>>, spread<pack_whole<Format32, abi::colours>>,
             spread<pack_whole<Format16, abi::colours>>},
};

}  // namespace ql::arch::QL_TARGET
