#include "arch/gpu/dslash.hpp"

namespace ql::arch::QL_TARGET {
namespace {

template <class F, int rows>
inline QL_INLINE void wilson_at(const abi::WilsonDslash& args, std::int64_t step, int block) {
  if (has_converged(args.stencil.converged, block)) return;
  finish_spinor<F>(args, {step, block}, wilson_hopping_term<F, rows>(args.stencil, {step, block}, AsStored{}));
}

template <class F>
void queue_wilson(const abi::WilsonDslash& args, abi::Range steps) {
  if (args.stencil.link_rows == abi::colours) return queue_dslash<wilson_at<F, abi::colours>>(args, steps);
  queue_dslash<wilson_at<F, abi::fewest_rows>>(args, steps);
}

template <class F>
void queue_diagonal_term(const abi::WilsonDiagonal& args, abi::Range vectors) {
  Queue queue;
  if (args.term.twisted_mass != 0)
    return launch<diagonal_term_at<F, true>>(queue, args, grid_of(vectors, args.blocks));
  launch<diagonal_term_at<F, false>>(queue, args, grid_of(vectors, args.blocks));
}

}  // namespace

constinit const abi::WilsonKernels wilson{
    .dslash = {queue_wilson<Format64>, queue_wilson<Format32>, queue_wilson<Format16>},
    // A GPU has no fused sweep, because that sweep must add to the neighbours in the order of the steps.
    .fused = {},
    .substitute = {},
    .diagonal = {queue_diagonal_term<Format64>, queue_diagonal_term<Format32>, queue_diagonal_term<Format16>},
    .pack = {spread<wilson_pack<Format64>>, spread<wilson_pack<Format32>>, spread<wilson_pack<Format16>>},
};

}  // namespace ql::arch::QL_TARGET
