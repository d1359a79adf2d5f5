// The twisted doublet on a GPU. One thread takes both flavours of a site.
#include "arch/gpu/dslash.hpp"
#include "kernels/wilson/doublet_term.hpp"

namespace ql::arch::QL_TARGET {
namespace {

template <class F, int rows, Region region>
inline QL_INLINE void doublet_at(const WithBlas<abi::WilsonDslash>& args, std::int64_t step, int source) {
  using C = typename F::C;
  if (has_converged(args.stencil.converged, source)) return;
  const Position at{step, 2 * source};
  const Spinor<C> upper = wilson_hopping_term<F, rows, region>(args.stencil, at, AsStored{});
  const Spinor<C> lower = wilson_hopping_term<F, rows, region>(args.stencil, at.of_flavour(1), AsStored{});
  const std::int64_t vector = at.vector(args.stencil);
  QL_UNROLL for (int flavour = 0; flavour < 2; ++flavour)
      write_flavour<F>(args, vector, at.block, flavour, [&](int which, int chirality) QL_LAMBDA {
        return Chiralities<C>{which == 0 ? upper : lower}(chirality);
      });
  for (int flavour = 0; flavour < 2; ++flavour) args.then.template run<F>(vector, at.block + flavour);
}

template <class F>
void queue_doublet(const abi::WilsonDslash& args, abi::Range steps) {
  choose_kernel(args.stencil, [&]<int rows, Region region>() {
    // Two hopping terms in 64 bits leave no registers for loads that start early.
    constexpr Region used = sizeof(typename F::C::Real) == sizeof(double) ? Region::anywhere : region;
    Queue queue;
    launch<doublet_at<F, rows, used>, 1>(queue, WithBlas(queue, args), {steps, args.stencil.blocks / 2});
  });
}

template <class F>
void queue_doublet_term(const abi::WilsonDiagonal& args, abi::Range vectors) {
  Queue queue;
  launch<doublet_term_at<F>>(queue, args, {vectors, args.blocks / 2});
}

}  // namespace

constinit const abi::WilsonKernels doublet{
    .dslash = {queue_doublet<Format64>, queue_doublet<Format32>, queue_doublet<Format16>},
    .fused = {},
    .substitute = {},
    .diagonal = {queue_doublet_term<Format64>, queue_doublet_term<Format32>, queue_doublet_term<Format16>},
    .pack = {spread<wilson_pack<Format64>>, spread<wilson_pack<Format32>>, spread<wilson_pack<Format16>>},
};

}  // namespace ql::arch::QL_TARGET
