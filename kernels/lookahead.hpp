// What a Wilson sweep prefetches during eight legs, for the step or block that follows.
#pragma once

#include "kernels/abi/wilson.hpp"
#include "kernels/algebra.hpp"
#include "kernels/prefetch.hpp"
#include "kernels/storage.hpp"

namespace ql::kernels {
namespace {

/// Spinors in the precision of the arithmetic, in which the fused sweep collects legs.
template <class F>
using Slots = Blocks<Floating<typename F::C>, abi::spinor_size>;

template <class C>
alignas(64) constexpr typename C::Real zero_slot[Spinors<Floating<C>>::words] = {};

constexpr std::uint32_t all_directions = (1U << abi::directions) - 1;

/// A place in a sweep.
struct Position {
  std::int64_t step;
  int block;

  static QL_INLINE Position first(const abi::WilsonHop& hop, std::int64_t step) {
    return {step, __builtin_ctzll(~hop.idle)};
  }
  QL_INLINE Position next(const abi::WilsonHop& hop) const {
    for (int later = block + 1; later < hop.blocks; ++later)
      if (!is_idle(hop.idle, later)) return {step, later};
    return first(hop, step + 1);
  }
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
inline Operands operands_of(const abi::WilsonHop& hop) {
  Operands operands;
  operands.add(hop.x);
  if (!hop.hints.stream_stores) operands.add(hop.out);
  if (hop.then != nullptr) operands.add(*hop.then);
  return operands;
}

/// If either has one.
inline QL_INLINE const abi::SiteTerm& term_with_clover(const abi::WilsonHop& hop) {
  return hop.on_hop.clover != nullptr ? hop.on_hop : hop.on_x;
}

/// Does nothing until it is started.
template <class F, std::size_t link_bytes>
class Lookahead {
 public:
  /// Forgets all but these links.
  QL_INLINE void start(const void* links, abi::CacheHints hints) {
    (hints.stream_links ? streamed_ : cached_) = links;
    clover_ = nullptr;
    spinors_.clear();
  }

  QL_INLINE void add_neighbours(const abi::WilsonHop& hop, Position at) {
    const abi::Leg* const legs = hop.plan.legs + at.step * abi::directions;
    prefetch_table<abi::directions>(legs);
    const Column<Spinors<F>> in(hop.in, at.block, hop.blocks);
    QL_UNROLL for (int d = 0; d < abi::directions; ++d) spinors_.add_if(legs[d].cold, in[legs[d].vector]);
  }

  QL_INLINE void add_clover(const abi::WilsonHop& hop, std::int64_t vector) {
    const abi::SiteTerm& term = term_with_clover(hop);
    if (term.clover == nullptr) return;
    clover_ = Clovers<F>::address(term.clover, vector);
    twisted_clover_ =
        term.twisted_clover != nullptr ? Clovers<F>::address(term.twisted_clover, vector) : nullptr;
  }

  QL_INLINE void add_spinor(const void* field, std::int64_t block) {
    spinors_.add_if(true, Spinors<F>::address(field, block));
  }
  QL_INLINE void add_operands(const Operands& operands, std::int64_t block) {
    for (const void* field : operands) add_spinor(field, block);
  }

  QL_INLINE void add_slot(const typename F::C::Real* slot) {
    QL_UNROLL for (int i = 0; i < per_slot; ++i) spinors_.add_if(true, slot + i * Slots<F>::words / per_slot);
  }

  /// Links and clover terms are read once per sweep; the non-temporal hint keeps them from evicting the
  /// spinors, which are read eight times.
  QL_INLINE void prefetch_share(int share, bool with_links = true) const {
    // At most one is set. Calling both likely keeps both in line, which saves two jumps in every leg.
    if (streamed_ != nullptr) [[likely]]
      prefetch_coefficients<Reuse::none>(streamed_, share, with_links);
    if (cached_ != nullptr) [[likely]]
      prefetch_coefficients<Reuse::soon>(cached_, share, with_links);
    spinors_.template prefetch_share<Reuse::soon, abi::directions>(share);
  }

 private:
  /// A slot is at most as large as this many stored spinors.
  static constexpr int per_slot = F::is_floating ? 1 : 2;

  template <Reuse reuse>
  QL_INLINE void prefetch_coefficients(const void* links, int share, bool with_links) const {
    if (with_links) prefetch<reuse, link_bytes, abi::directions>(links, share);
    if (clover_ == nullptr) return;
    prefetch<reuse, Clovers<F>::bytes, abi::directions>(clover_, share);
    if (twisted_clover_ != nullptr) [[unlikely]]
      prefetch<reuse, Clovers<F>::bytes, abi::directions>(twisted_clover_, share);
  }

  const void *cached_ = nullptr, *streamed_ = nullptr, *clover_ = nullptr, *twisted_clover_ = nullptr;
  Wanted<Spinors<F>::bytes, (abi::directions + 1) * per_slot + abi::directions + Operands::capacity> spinors_;
};

}  // namespace
}  // namespace ql::kernels
