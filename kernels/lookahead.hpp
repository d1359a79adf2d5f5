// What a Wilson sweep prefetches during eight legs, for the step or block that follows.
#pragma once

#include "kernels/abi.hpp"
#include "kernels/algebra.hpp"
#include "kernels/prefetch.hpp"
#include "kernels/storage.hpp"

namespace ql::kernels {
namespace {

/// Spinors in the precision of the arithmetic, in which the fused sweep collects legs.
template <class F>
using Slots = Blocks<Floating<typename F::C>, abi::spinor_size>;

constexpr std::uint32_t all_directions = (1U << abi::directions) - 1;

/// A place in a sweep.
struct Position {
  std::int64_t step;
  int block;

  QL_INLINE Position next(int blocks) const {
    return block + 1 < blocks ? Position{step, block + 1} : Position{step + 1, 0};
  }
};

/// The fields that a hop reads or writes at its own vector.
inline Operands operands_of(const abi::WilsonHop& hop) {
  Operands operands;
  operands.add(hop.x);
  if (!hop.hints.stream_stores) operands.add(hop.out);
  if (hop.then != nullptr) operands.add(*hop.then);
  return operands;
}

template <class F, std::size_t link_bytes>
class Lookahead {
 public:
  QL_INLINE explicit Lookahead(abi::CacheHints hints) : hints_(hints) {}

  /// Forgets all but these links, of which it will fetch the eighths that are named.
  QL_INLINE void start(const void* links, std::uint32_t shares = all_directions) {
    links_ = links;
    link_shares_ = shares;
    clover_ = nullptr;
    spinors_.clear();
    slots_.clear();
  }

  QL_INLINE void add_neighbours(const abi::WilsonHop& hop, Position at) {
    const abi::Leg* const legs = hop.plan.legs + at.step * abi::directions;
    QL_UNROLL for (int d = 0; d < abi::directions; ++d) spinors_.add_if(
        legs[d].cold, Spinors<F>::address(hop.in, std::int64_t{legs[d].vector} * hop.blocks + at.block));
  }

  QL_INLINE void add_clover(const abi::WilsonHop& hop, std::int64_t vector) {
    const void* const clover = hop.on_hop.clover != nullptr ? hop.on_hop.clover : hop.on_x.clover;
    if (clover != nullptr) clover_ = Clovers<F>::address(clover, vector);
  }

  QL_INLINE void add_spinor(const void* field, std::int64_t block) {
    spinors_.add_if(true, Spinors<F>::address(field, block));
  }
  QL_INLINE void add_operands(const Operands& operands, std::int64_t block) {
    for (const void* field : operands) add_spinor(field, block);
  }

  QL_INLINE void add_slot_if(bool wanted, const abi::WilsonHop& hop, std::int64_t slot, int block) {
    slots_.add_if(wanted, Slots<F>::address(hop.slots, (wanted ? slot : 0) * hop.blocks + block));
  }

  QL_INLINE void prefetch_share(int share) const {
    if (!hints_.prefetch) return;
    // Links and clover terms are read once per sweep; the non-temporal hint keeps them from evicting the
    // spinors, which are read eight times.
    if (hints_.stream_links) {
      prefetch_coefficients<Reuse::none>(share);
    } else {
      prefetch_coefficients<Reuse::soon>(share);
    }
    spinors_.template prefetch_share<Reuse::soon, abi::directions>(share);
    slots_.template prefetch_share<Reuse::soon, abi::directions>(share);
  }

 private:
  template <Reuse reuse>
  QL_INLINE void prefetch_coefficients(int share) const {
    if ((link_shares_ >> share & 1) != 0) prefetch<reuse, link_bytes, abi::directions>(links_, share);
    if (clover_ != nullptr) prefetch<reuse, Clovers<F>::bytes, abi::directions>(clover_, share);
  }

  abi::CacheHints hints_;
  const void* links_ = nullptr;
  std::uint32_t link_shares_ = 0;
  const void* clover_ = nullptr;
  Wanted<Spinors<F>::bytes, abi::directions + Operands::capacity> spinors_;
  Wanted<Slots<F>::bytes, abi::directions> slots_;
};

}  // namespace
}  // namespace ql::kernels
