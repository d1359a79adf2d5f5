// What a Wilson sweep prefetches during eight legs, for the step or block that follows.
#pragma once

#include "kernels/abi/wilson.hpp"
#include "kernels/blas/fused_blas.hpp"
#include "kernels/simd/prefetch.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// Spinors in the precision of the arithmetic, in which the fused sweep collects legs.
template <class F>
using Slots = Blocks<Floating<typename F::C>, abi::spinor_size>;

template <class C>
alignas(64) constexpr typename C::Real zero_slot[Spinors<Floating<C>>::words] = {};

constexpr std::uint32_t all_directions = (1U << abi::directions) - 1;

/// A place in a sweep. It moves on by sources, each of which has `depth` blocks, and skips the idle ones.
struct Position {
  std::int64_t step;
  int block;

  static QL_INLINE Position first(const abi::WilsonDslash& hop, std::int64_t step, int depth = 1) {
    return {step, __builtin_ctzll(~hop.converged) * depth};
  }

  QL_INLINE Position next(const abi::WilsonDslash& hop, int depth = 1) const {
    for (int later = block + depth; later < hop.blocks; later += depth)
      if (!has_converged(hop.converged, later / depth)) return {step, later};
    return first(hop, step + 1, depth);
  }

  QL_INLINE std::int64_t vector(const abi::WilsonDslash& hop) const { return hop.table.vectors[step]; }
  /// Of this block of that vector, in a whole field.
  QL_INLINE std::int64_t index(const abi::WilsonDslash& hop) const { return vector(hop) * hop.blocks + block; }
};

/// One block of every vector of a field, so that finding a neighbour is one multiply-add.
template <class Of, class Word = const typename Of::Word>
class Column {
 public:
  template <class Data>
  QL_INLINE Column(Data* field, int block, int blocks)
      : first_(Of::address(field, block)), stride_(Of::words * blocks) {}

  QL_INLINE Word* operator[](std::int64_t vector) const { return opaque(first_ + vector * stride_); }

 private:
  Word* first_;
  std::ptrdiff_t stride_;
};

/// The fields that a hop reads or writes at its own vector.
inline Operands operands_of(const abi::WilsonDslash& hop) {
  Operands operands;
  operands.add(hop.x);
  if (!hop.hints.stream_stores) operands.add(hop.out);
  if (hop.then != nullptr) operands.add(*hop.then);
  return operands;
}

/// If either has one.
inline QL_INLINE const abi::DiagonalTerm& term_with_clover(const abi::WilsonDslash& hop) {
  return hop.on_dslash.clover != nullptr ? hop.on_dslash : hop.on_x;
}

/// Spinors to prefetch during eight legs.
template <class F>
class WantedSpinors {
 public:
  QL_INLINE void clear() { spinors_.clear(); }

  /// Those that the plan knows to be cold.
  QL_INLINE void add_neighbours(const abi::WilsonDslash& hop, Position at) {
    const abi::Neighbour* const neighbours = hop.table.neighbours + at.step * abi::directions;
    const Column<Spinors<F>> in(hop.in, at.block, hop.blocks);
    QL_UNROLL for (int d = 0; d < abi::directions; ++d)
        spinors_.add_if(neighbours[d].cold, in[neighbours[d].vector]);
  }

  QL_INLINE void add(const void* field, std::int64_t block) {
    spinors_.add_if(true, Spinors<F>::address(field, block));
  }

  QL_INLINE void add(const Operands& operands, std::int64_t block) {
    for (const void* field : operands) add(field, block);
  }

  QL_INLINE void add_slot(const typename F::C::Real* slot) {
    QL_UNROLL for (int i = 0; i < per_slot; ++i) spinors_.add_if(true, slot + i * Slots<F>::words / per_slot);
  }

  /// Shares from the eighth on are those of the blocks that follow.
  QL_INLINE void prefetch_share(int share) const {
    spinors_.template prefetch_share<Reuse::soon, abi::directions>(share);
  }

 private:
  /// A slot is at most as large as this many stored spinors.
  static constexpr int per_slot = F::is_floating ? 1 : 2;

  Wanted<Spinors<F>::bytes, (abi::directions + 1) * per_slot + abi::directions + Operands::capacity> spinors_;
};

inline QL_INLINE void prefetch_legs(const abi::WilsonDslash& hop, std::int64_t step) {
  prefetch_table<abi::directions>(hop.table.neighbours + step * abi::directions);
}

/// The links and clover terms to prefetch during a step of `hops` hops. All advance together, because a core
/// draws more from several streams than from one. It does nothing until it is started.
template <class F, std::size_t link_bytes, int hops>
class WantedCoefficients {
 public:
  /// Forgets all but these links.
  QL_INLINE void start(const void* links, abi::CacheHints hints) {
    (hints.stream_links ? streamed_ : cached_) = links;
    QL_UNROLL for (Clover& clover : clovers_) clover.hermitian = nullptr;
  }

  QL_INLINE void add_clover(int which_hop, const abi::WilsonDslash& hop, std::int64_t vector) {
    const abi::DiagonalTerm& term = term_with_clover(hop);
    if (term.clover == nullptr) return;
    clovers_[which_hop] = {
        Clovers<F>::address(term.clover, vector),
        term.twisted_clover != nullptr ? Clovers<F>::address(term.twisted_clover, vector) : nullptr};
  }

  /// They are read once per sweep; the non-temporal hint keeps them from evicting the spinors, which are read
  /// eight times.
  QL_INLINE void prefetch_share(int share, bool with_links = true) const {
    // At most one is set. Calling both likely keeps both in line, which saves two jumps in every leg.
    if (streamed_ != nullptr) [[likely]]
      prefetch_as<Reuse::none>(streamed_, share, with_links);
    if (cached_ != nullptr) [[likely]]
      prefetch_as<Reuse::soon>(cached_, share, with_links);
  }

 private:
  static constexpr int shares = hops * abi::directions;

  struct Clover {
    const void *hermitian = nullptr, *twisted = nullptr;
  };

  template <Reuse reuse>
  QL_INLINE void prefetch_as(const void* links, int share, bool with_links) const {
    if (with_links) prefetch<reuse, link_bytes, shares>(links, share);
    QL_UNROLL for (const Clover& clover : clovers_) {
      if (clover.hermitian == nullptr) return;
      prefetch<reuse, Clovers<F>::bytes, shares>(clover.hermitian, share);
      if (clover.twisted != nullptr) [[unlikely]]
        prefetch<reuse, Clovers<F>::bytes, shares>(clover.twisted, share);
    }
  }

  const void *cached_ = nullptr, *streamed_ = nullptr;
  Clover clovers_[hops];
};

}  // namespace
}  // namespace ql::kernels
