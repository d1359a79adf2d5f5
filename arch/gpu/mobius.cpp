// The domain-wall Dslash on a GPU. A block of threads takes a row, which is all the slices of one source at one
// step, and its groups of threads share the site's links in the cache.
//
// For a term that joins the slices, the groups leave their slices in the block's shared memory. Each then walks
// along s with a quarter of their numbers. A row that is too long for that memory goes through scratch memory
// instead.
#include "arch/gpu/dslash.hpp"
#include "kernels/mobius/fifth_dimension.hpp"

namespace ql::arch::QL_TARGET {
namespace {

/// The room for so many spinors in the precision of C. Its `blocks` are not 0 if it must be scratch memory.
template <class C>
Room room_for(int spinors, void* scratch) {
  const std::size_t bytes = Spinors<Floating<C>>::bytes * spinors;
  // A multiprocessor needs a second block to work on while one waits.
  if (2 * bytes <= block_memory()) return {bytes};
  constexpr std::size_t most_scratch = std::size_t{64} << 20;
  return {bytes, scratch, static_cast<unsigned>(most_scratch / bytes + 1)};
}

int waiting_spinors(const abi::FifthTerms& terms) {
  return (joins_slices(terms.on_dslash) ? terms.s.ls : 0) + (terms.on_x.ratio != 0 ? terms.s.ls : 0);
}

/// A diagonal term takes a row even if it does not join the slices.
std::size_t scratch_bytes(const abi::FifthTerms& terms, abi::Precision precision) {
  const Room room = (precision == abi::Precision::f64
                         ? room_for<Complex64>
                         : room_for<Complex32>)(std::max(waiting_spinors(terms), terms.s.ls), nullptr);
  return room.bytes * room.blocks;
}

template <class Work>
inline QL_INLINE void for_own_slices(const abi::FifthHop& hop, const Work& work) {
  for (int s = Thread::group_in_block(); s < hop.ls; s += groups_per_block) work(s);
}

/// Applies a term in place to a row that the groups of this block have just written. It acts alike on all the
/// numbers of one chirality, so their order within the memory does not matter.
template <class C>
inline QL_INLINE void join_slices(void* row, const abi::FifthHop& hop, const abi::FifthTerm& term) {
  Thread::wait_for_block();
  for (int spin = Thread::group_in_block(); spin < abi::spins; spin += groups_per_block)
    apply_fifth_term_to_piece<C, abi::colours>(
        row, spin, [&](int s) QL_LAMBDA { return Spins<C>::view(row, s * abi::spins + spin); }, hop, term);
  Thread::wait_for_block();
}

/// Sets a row to a term times the slices of a field that begin at this block.
template <class F>
inline QL_INLINE void fill_row(void* row, const void* field, std::int64_t block, const abi::FifthHop& hop,
                               const abi::FifthTerm& term) {
  for_own_slices(hop,
                 [&](int s) QL_LAMBDA { Accumulators<F>::write(row, s, Spinors<F>::read(field, block + s)); });
  join_slices<typename F::C>(row, hop, term);
}

template <class F, int rows, Region region, bool mixed>
inline QL_INLINE void row_at(const WithBlas<abi::MobiusDslash>& args, std::int64_t step, int source,
                             void* room) {
  using C = typename F::C;
  const abi::FifthTerms& terms = args.terms;
  if (has_converged(args.stencil.converged, source)) return;
  const Position row{step, source * terms.s.ls};
  const std::int64_t first = row.index(args.stencil);
  const bool waits = joins_slices(terms.on_dslash);
  void* const row_of_x = Accumulators<F>::address(room, waits ? terms.s.ls : 0);
  const auto write = [&](int s, double factor, const auto& hopping_term) QL_LAMBDA {
    write_slice<F>(args, first + s, s, factor, hopping_term, Spinors<F>::address(args.output.out, first + s),
                   row_of_x);
  };

  if (terms.on_x.ratio != 0) fill_row<F>(row_of_x, args.output.x, first, terms.s, terms.on_x);
  for_own_slices(terms.s, [&](int s) QL_LAMBDA {
    const Spinor<C> hopping_term =
        wilson_hopping_term<F, rows, region>(args.stencil, {step, row.block + s}, input_of<F, mixed>(terms, s));
    if (waits) return Accumulators<F>::write(room, s, hopping_term);
    write(s, terms.on_dslash.factor.diagonal, Chiralities<C>{hopping_term});
  });
  if (waits) join_slices<C>(room, terms.s, terms.on_dslash);
  for_own_slices(terms.s, [&](int s) QL_LAMBDA {
    if (waits) write(s, 1, [&](int chirality) QL_LAMBDA { return Chirality<Floating<C>>(room, s, chirality); });
    args.then.template run<F>(row.vector(args.stencil), row.block + s);
  });
}

template <class F, bool mixed>
void queue_rows(const abi::MobiusDslash& args, abi::Range steps) {
  choose_kernel(args.stencil, [&]<int rows, Region region>() {
    // With these limits nvcc spills nothing. In 16 bits, a kernel without branches would start so many loads at
    // once that it spilled under any limit.
    constexpr Region compiled_for = F::is_floating ? region : Region::anywhere;
    constexpr bool is_double = sizeof(typename F::C::Real) == sizeof(double);
    constexpr int least_blocks = !F::is_floating ? 3 : is_double && region == Region::anywhere ? 2 : 0;
    Queue queue;
    launch_blocks<row_at<F, rows, compiled_for, mixed>, least_blocks>(
        queue, WithBlas(queue, args), {steps, args.stencil.blocks / args.terms.s.ls},
        room_for<typename F::C>(waiting_spinors(args.terms), args.scratch));
  });
}

template <class F>
void queue_mobius(const abi::MobiusDslash& args, abi::Range steps) {
  (args.terms.on_in != 0 ? queue_rows<F, true> : queue_rows<F, false>)(args, steps);
}

template <class F>
inline QL_INLINE void term_in_s_at(const abi::MobiusDiagonal& args, std::int64_t vector, int source,
                                   void* room) {
  const std::int64_t first = (vector * args.sources + source) * args.s.ls;
  fill_row<F>(room, args.in, first, args.s, args.term);
  for_own_slices(
      args.s, [&](int s) QL_LAMBDA { Spinors<F>::write(args.out, first + s, Accumulators<F>::read(room, s)); });
}

template <class F>
void queue_term_in_s(const abi::MobiusDiagonal& args, abi::Range vectors) {
  Queue queue;
  launch_blocks<term_in_s_at<F>>(queue, args, {vectors, args.sources},
                                 room_for<typename F::C>(args.s.ls, args.scratch));
}

}  // namespace

constinit const abi::MobiusKernels mobius{
    .dslash = {queue_mobius<Format64>, queue_mobius<Format32>, queue_mobius<Format16>},
    .diagonal = {queue_term_in_s<Format64>, queue_term_in_s<Format32>, queue_term_in_s<Format16>},
    .pack = {spread<mobius_pack<Format64>>, spread<mobius_pack<Format32>>, spread<mobius_pack<Format16>>},
    .scratch_bytes = scratch_bytes,
};

}  // namespace ql::arch::QL_TARGET
