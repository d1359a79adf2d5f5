// Each slice has its own group of threads, and neighbouring groups share a site's links in the cache. A term
// that joins the slices takes a second kernel, in which one group walks along s.
#include "arch/cuda/dslash.hpp"
#include "kernels/mobius/dslash.hpp"

namespace ql::arch::cuda {
namespace {

/// As many steps or vectors as the scratch has room for.
template <class Args>
struct Turn {
  Args args;
  std::int64_t first;
  int sources;

  template <class F>
  QL_INLINE void* slots(std::int64_t index, int source, int depth) const {
    return Slots<F>::address(args.scratch.slots, ((index - first) * sources + source) * 2 * depth);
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
  const int source = block / terms.s.depth;
  const int s = block % terms.s.depth;
  if (has_converged(turn.args.wilson.converged, source)) return;
  const Spinor<C> neighbours =
      wilson_legs<F, rows>(turn.args.wilson, {step, block}, input_of<F, mixed>(terms, s));
  if (waits_for_slices(terms)) {
    Slots<F>::write(turn.template slots<F>(step, source, terms.s.depth), s, neighbours);
  } else {
    const Position row{step, block - s};
    write_slice<F>(turn.args, row, s, terms.on_dslash.factor.diagonal, Chiralities<C>{neighbours},
                   Spinors<F>::address(turn.args.wilson.out, row.index(turn.args.wilson) + s), nullptr);
  }
}

template <class F>
inline QL_INLINE void join_slices_at(const Turn<abi::MobiusDslash>& turn, std::int64_t step, int source) {
  using Slot = Floating<typename F::C>;
  const abi::MobiusDslash& args = turn.args;
  const int depth = args.terms.s.depth;
  if (has_converged(args.wilson.converged, source)) return;
  void* const slots = turn.template slots<F>(step, source, depth);
  apply_fifth_term<Slot>(slots, slots, args.terms.s, args.terms.on_dslash);
  const Position row{step, source * depth};
  for (int s = 0; s < depth; ++s)
    write_slice<F>(
        args, row, s, 1, [&](int chirality) QL_LAMBDA { return Chirality<Slot>(slots, s, chirality); },
        Spinors<F>::address(args.wilson.out, row.index(args.wilson) + s), Slots<F>::address(slots, depth));
}

template <class F, int rows, bool mixed>
void queue_slices(abi::MobiusDslash args, abi::Range steps) {
  Queue queue;
  const abi::FusedBlas* const then = args.wilson.then;
  const int blocks = args.wilson.blocks;
  const int sources = blocks / args.terms.s.depth;
  args.wilson.then = queue.upload_then(then);
  if (!waits_for_slices(args.terms))
    return launch<slice_at<F, rows, mixed>>(queue, Turn<abi::MobiusDslash>{args, 0, sources},
                                            grid_of(steps, blocks, then));
  in_turns(args, sources, steps, [&](const Turn<abi::MobiusDslash>& turn, abi::Range some) {
    launch<slice_at<F, rows, mixed>>(queue, turn, grid_of(some, blocks));
    launch<join_slices_at<F>>(queue, turn, grid_of(some, sources, then != nullptr ? then->sums : abi::Sums{}));
  });
}

template <class F>
void queue_mobius(const abi::MobiusDslash& args, abi::Range steps) {
  const bool whole = args.wilson.link_rows == abi::colours;
  if (args.terms.on_in != 0)
    return (whole ? queue_slices<F, abi::colours, true> : queue_slices<F, abi::fewest_rows, true>)(args, steps);
  (whole ? queue_slices<F, abi::colours, false> : queue_slices<F, abi::fewest_rows, false>)(args, steps);
}

template <class F>
inline QL_INLINE void term_in_s_at(const Turn<abi::MobiusSite>& turn, std::int64_t vector, int source) {
  diagonal_term_in_s<F>(turn.args, vector * turn.sources + source,
                        turn.template slots<F>(vector, source, turn.args.s.depth));
}

template <class F>
void queue_term_in_s(const abi::MobiusSite& args, abi::Range vectors) {
  Queue queue;
  in_turns(args, args.sources, vectors, [&](const Turn<abi::MobiusSite>& turn, abi::Range some) {
    launch<term_in_s_at<F>>(queue, turn, grid_of(some, args.sources));
  });
}

template <class F>
inline QL_INLINE void pack_mixed(const abi::MobiusPack& args, abi::Range records) {
  pack_face<F, abi::half_spinor_size>(args.face, records, [&](std::int64_t block) QL_LAMBDA {
    const MixedInput<F> input(args.s, args.on_in, static_cast<int>(block % args.s.depth));
    return project<typename F::C>(args.face.projector, input(Spinors<F>::view(args.face.field, block)));
  });
}

template <class F>
void queue_mobius_pack(const abi::MobiusPack& args, abi::Range records) {
  if (args.on_in != 0) return spread<pack_mixed<F>>(args, records);
  spread<wilson_pack<F>>(args.face, records);
}

}  // namespace

constinit const abi::MobiusKernels mobius{
    .hop = {queue_mobius<Format64>, queue_mobius<Format32>, queue_mobius<Format16>},
    .site = {queue_term_in_s<Format64>, queue_term_in_s<Format32>, queue_term_in_s<Format16>},
    .pack = {queue_mobius_pack<Format64>, queue_mobius_pack<Format32>, queue_mobius_pack<Format16>},
};

}  // namespace ql::arch::cuda
