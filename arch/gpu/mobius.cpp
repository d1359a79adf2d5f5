// The domain-wall Dslash on a GPU. Each slice in s has its own group of threads, and neighbouring groups share
// a site's links in the cache. A term that couples the slices takes a second kernel, in which one group walks
// along s.
#include "arch/gpu/dslash.hpp"
#include "kernels/mobius/dslash.hpp"

namespace ql::arch::QL_TARGET {
namespace {

/// The arguments for one part of a range, which has as many steps or vectors as fit in the scratch memory.
template <class Args>
struct Turn {
  Args args;
  std::int64_t first;
  int sources;

  template <class F>
  QL_INLINE void* spinors(std::int64_t index, int source, int ls) const {
    return Accumulators<F>::address(args.scratch.spinors, ((index - first) * sources + source) * 2 * ls);
  }
};

template <class Args, class Work>
void in_turns(const Args& args, int sources, abi::Range range, const Work& work) {
  const std::int64_t size = args.scratch.rows / sources;
  for (std::int64_t first = range.begin; first < range.end; first += size)
    work(Turn<Args>{args, first, sources}, abi::Range{first, std::min(first + size, range.end)});
}

constexpr bool waits_for_slices(const abi::FifthTerms& terms) {
  return joins_slices(terms.on_dslash) || terms.on_x.ratio != 0;
}

template <class F, int rows, bool mixed>
inline QL_INLINE void slice_at(const Turn<abi::MobiusDslash>& turn, std::int64_t step, int block) {
  using C = typename F::C;
  const abi::FifthTerms& terms = turn.args.terms;
  const int source = block / terms.s.ls;
  const int s = block % terms.s.ls;
  if (has_converged(turn.args.stencil.converged, source)) return;
  const Spinor<C> hopping_term =
      wilson_hopping_term<F, rows>(turn.args.stencil, {step, block}, input_of<F, mixed>(terms, s));
  if (waits_for_slices(terms)) {
    Accumulators<F>::write(turn.template spinors<F>(step, source, terms.s.ls), s, hopping_term);
  } else {
    const Position row{step, block - s};
    write_slice<F>(turn.args, row, s, terms.on_dslash.factor.diagonal, Chiralities<C>{hopping_term},
                   Spinors<F>::address(turn.args.output.out, row.index(turn.args.stencil) + s), nullptr);
  }
}

template <class F>
inline QL_INLINE void join_slices_at(const Turn<abi::MobiusDslash>& turn, std::int64_t step, int source) {
  using Plain = Floating<typename F::C>;
  const abi::MobiusDslash& args = turn.args;
  const int ls = args.terms.s.ls;
  if (has_converged(args.stencil.converged, source)) return;
  void* const spinors = turn.template spinors<F>(step, source, ls);
  apply_fifth_term<Plain>(spinors, spinors, args.terms.s, args.terms.on_dslash);
  const Position row{step, source * ls};
  for (int s = 0; s < ls; ++s)
    write_slice<F>(
        args, row, s, 1, [&](int chirality) QL_LAMBDA { return Chirality<Plain>(spinors, s, chirality); },
        Spinors<F>::address(args.output.out, row.index(args.stencil) + s),
        Accumulators<F>::address(spinors, ls));
}

template <class F, int rows, bool mixed>
void queue_slices(abi::MobiusDslash args, abi::Range steps) {
  // Mixing the slices takes the most registers in 64 bits, and more with whole links than with two rows.
  constexpr int in_32_bits = rows < abi::colours ? 4 : 3;
  constexpr int when_mixed = sizeof(typename F::C::Real) == sizeof(double) ? 2 : in_32_bits;
  constexpr int least_blocks = mixed ? when_mixed : 0;
  Queue queue;
  const abi::FusedBlas* const then = args.output.then;
  const int blocks = args.stencil.blocks;
  const int sources = blocks / args.terms.s.ls;
  args.output.then = queue.upload_then(then);
  if (!waits_for_slices(args.terms))
    return launch<slice_at<F, rows, mixed>, least_blocks>(queue, Turn<abi::MobiusDslash>{args, 0, sources},
                                                          grid_of(steps, blocks, then));
  in_turns(args, sources, steps, [&](const Turn<abi::MobiusDslash>& turn, abi::Range some) {
    launch<slice_at<F, rows, mixed>, least_blocks>(queue, turn, grid_of(some, blocks));
    launch<join_slices_at<F>, 4>(queue, turn,
                                 grid_of(some, sources, then != nullptr ? then->sums : abi::Sums{}));
  });
}

template <class F>
void queue_mobius(const abi::MobiusDslash& args, abi::Range steps) {
  const bool whole = args.stencil.link_rows == abi::colours;
  if (args.terms.on_in != 0)
    return (whole ? queue_slices<F, abi::colours, true> : queue_slices<F, abi::fewest_rows, true>)(args, steps);
  (whole ? queue_slices<F, abi::colours, false> : queue_slices<F, abi::fewest_rows, false>)(args, steps);
}

template <class F>
inline QL_INLINE void term_in_s_at(const Turn<abi::MobiusDiagonal>& turn, std::int64_t vector, int source) {
  diagonal_term_in_s<F>(turn.args, vector * turn.sources + source,
                        turn.template spinors<F>(vector, source, turn.args.s.ls));
}

template <class F>
void queue_term_in_s(const abi::MobiusDiagonal& args, abi::Range vectors) {
  Queue queue;
  in_turns(args, args.sources, vectors, [&](const Turn<abi::MobiusDiagonal>& turn, abi::Range some) {
    launch<term_in_s_at<F>>(queue, turn, grid_of(some, args.sources));
  });
}

}  // namespace

constinit const abi::MobiusKernels mobius{
    .dslash = {queue_mobius<Format64>, queue_mobius<Format32>, queue_mobius<Format16>},
    .diagonal = {queue_term_in_s<Format64>, queue_term_in_s<Format32>, queue_term_in_s<Format16>},
    .pack = {spread<mobius_pack<Format64>>, spread<mobius_pack<Format32>>, spread<mobius_pack<Format16>>},
};

}  // namespace ql::arch::QL_TARGET
