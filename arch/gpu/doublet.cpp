// The twisted doublet on a GPU. One thread takes both flavours of a site.
#include "arch/gpu/dslash.hpp"
#include "kernels/wilson/doublet_term.hpp"

namespace ql::arch::QL_TARGET {
namespace {

template <class F, int rows>
inline QL_INLINE void doublet_at(const abi::WilsonDslash& args, std::int64_t step, int source) {
  using C = typename F::C;
  if (has_converged(args.stencil.converged, source)) return;
  const Position at{step, 2 * source};
  const Spinor<C> upper = wilson_hopping_term<F, rows>(args.stencil, at, AsStored{});
  const Spinor<C> lower = wilson_hopping_term<F, rows>(args.stencil, at.of_flavour(1), AsStored{});
  finish_doublet<F>(args, at.vector(args.stencil), at.block, [&](int flavour, int chirality) QL_LAMBDA {
    return Chiralities<C>{flavour == 0 ? upper : lower}(chirality);
  });
}

template <class F>
void queue_doublet(const abi::WilsonDslash& args, abi::Range steps) {
  Queue queue;
  const abi::FusedBlas* const then = args.output.then;
  abi::WilsonDslash own = args;
  own.output.then = queue.upload_then(then);
  const Grid grid = grid_of(steps, args.stencil.blocks / 2, then != nullptr ? then->sums : abi::Sums{});
  if (args.stencil.link_rows == abi::colours) return launch<doublet_at<F, abi::colours>, 1>(queue, own, grid);
  launch<doublet_at<F, abi::fewest_rows>, 1>(queue, own, grid);
}

template <class F>
void queue_doublet_term(const abi::WilsonDiagonal& args, abi::Range vectors) {
  Queue queue;
  launch<doublet_term_at<F>>(queue, args, grid_of(vectors, args.blocks / 2));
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
