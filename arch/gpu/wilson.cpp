// The Wilson Dslash on a GPU. The interior has a kernel for each kind of diagonal term, so that none pays in
// registers for the others. One general kernel does the few steps that read a halo.
#include "arch/gpu/dslash.hpp"

namespace ql::arch::QL_TARGET {
namespace {

/// For diagonal terms that are real numbers, and no BLAS.
template <class F, int rows>
inline QL_INLINE void bare_at(const abi::WilsonDslash& args, std::int64_t step, int block) {
  if (has_converged(args.stencil.converged, block)) return;
  const auto hopping_term =
      wilson_hopping_term<F, rows, Region::interior>(args.stencil, {step, block}, AsStored{});
  abi::WilsonDslash known = args;
  known.terms.on_dslash.clover = known.terms.on_x.clover = nullptr;
  write_block<F, false>(known, args.stencil.table.vectors[step], block,
                        Chiralities<typename F::C>{hopping_term});
}

template <class F, int rows, bool twisted>
inline QL_INLINE void interior_at(const WithBlas<abi::WilsonDslash>& args, std::int64_t step, int block) {
  if (has_converged(args.stencil.converged, block)) return;
  const auto hopping_term =
      wilson_hopping_term<F, rows, Region::interior>(args.stencil, {step, block}, AsStored{});
  const std::int64_t vector = args.stencil.table.vectors[step];
  write_block<F, twisted>(args, vector, block, Chiralities<typename F::C>{hopping_term});
  args.then.template run<F>(vector, block);
}

template <class F, int rows>
inline QL_INLINE void boundary_at(const WithBlas<abi::WilsonDslash>& args, std::int64_t step, int block) {
  if (has_converged(args.stencil.converged, block)) return;
  finish_spinor<F>(args, {step, block},
                   wilson_hopping_term<F, rows, Region::anywhere>(args.stencil, {step, block}, AsStored{}));
}

template <class F>
void queue_wilson(const abi::WilsonDslash& args, abi::Range steps) {
  choose_kernel(args.stencil, [&]<int rows, Region region>() {
    if constexpr (region == Region::anywhere) {
      queue_dslash<boundary_at<F, rows>>(args, steps);
    } else if (is_twisted(args.terms)) {
      queue_dslash<interior_at<F, rows, true>>(args, steps);
    } else if (args.terms.on_dslash.clover != nullptr || args.terms.on_x.clover != nullptr ||
               args.output.then != nullptr) {
      queue_dslash<interior_at<F, rows, false>>(args, steps);
    } else {
      Queue queue;
      launch<bare_at<F, rows>>(queue, args, {steps, args.stencil.blocks});
    }
  });
}

template <class F>
void queue_diagonal_term(const abi::WilsonDiagonal& args, abi::Range vectors) {
  Queue queue;
  if (args.term.twisted_mass != 0)
    return launch<diagonal_term_at<F, true>>(queue, args, {vectors, args.blocks});
  launch<diagonal_term_at<F, false>>(queue, args, {vectors, args.blocks});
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
