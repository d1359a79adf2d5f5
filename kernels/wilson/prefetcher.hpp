// What a Wilson-type or domain-wall sweep prefetches. The sweep names the links, clover terms and spinors that
// it will need next, and the schedule then fetches them in eight shares among its arithmetic.
#pragma once

#include "kernels/simd/prefetch.hpp"
#include "kernels/stencil/neighbours.hpp"
#include "kernels/stencil/position.hpp"
#include "kernels/wilson/links.hpp"

namespace ql::kernels {
namespace {

/// The spinors to prefetch during one hopping term.
template <class F>
class ComingSpinors {
 public:
  QL_INLINE void clear() { list_.clear(); }

  /// Adds those neighbours that the table marks as cold.
  QL_INLINE void add_neighbours(const abi::Stencil& stencil, Position at) {
    const abi::Neighbour* const neighbours = stencil.table.neighbours + at.step * abi::directions;
    const Column<Spinors<F>> in(stencil.in, {at.block, stencil.blocks});
    QL_UNROLL for (int d = 0; d < abi::directions; ++d)
        list_.add_if(neighbours[d].cold, in[neighbours[d].vector]);
  }

  QL_INLINE void add(const void* field, std::int64_t block) {
    list_.add_if(true, Spinors<F>::address(field, block));
  }
  QL_INLINE void add(const Operands& operands, std::int64_t block) {
    for (const void* field : operands) add(field, block);
  }

  QL_INLINE void add_accumulator(const void* accumulators, std::int64_t index) {
    const auto* const first = Accumulators<F>::address(accumulators, index);
    QL_UNROLL for (int i = 0; i < per_accumulator; ++i)
        list_.add_if(true, first + i * Accumulators<F>::words / per_accumulator);
  }

  QL_INLINE void fetch(int share) const { list_.template fetch<Reuse::soon, abi::directions>(share); }

 private:
  /// An accumulator is at most as large as this many stored spinors.
  static constexpr int per_accumulator = F::is_floating ? 1 : 2;

  PrefetchList<Spinors<F>::bytes,
               (abi::directions + 1) * per_accumulator + abi::directions + Operands::capacity>
      list_;
};

/// Fetches nothing until it is told what is coming. A step of the sweep has `dslashes` hopping terms.
///
/// With any_rows, as in a sweep over many blocks, a site's links and clover terms are spread over all its
/// blocks.
template <class F, int rows, int dslashes = 1>
class Prefetcher {
 public:
  /// Starts on the table entries and the links of a step, and forgets all clover terms.
  QL_INLINE void expect_site(const abi::WilsonStencil& stencil, std::int64_t step, int ls = 1) {
    prefetch_table<abi::directions>(stencil.table.neighbours + step * abi::directions);
    const bool streams = rows != any_rows && stencil.hints.stream_links;
    (streams ? streamed_links_ : cached_links_) =
        stored_links<F, rows>(stencil, stencil.table.vectors[step]).data;
    link_shares_ =
        UnitLinks(stencil, stencil.table.vectors[step]).has_both() ? dslashes * first_in_time : shares;
    QL_UNROLL for (Clover& clover : clovers_) clover.hermitian = nullptr;
    if constexpr (rows == any_rows) {
      pace_ = {.link_share = link_words<F, rows>(stencil) * sizeof(typename F::Word) / shares,
               .calls_per_share = stencil.blocks - __builtin_popcountll(stencil.converged) * ls,
               .calls_left = 1};
    }
  }

  QL_INLINE void expect_clover(const abi::DiagonalTerms& terms, std::int64_t vector, int dslash = 0) {
    const abi::DiagonalTerm& term = terms.on_dslash.clover != nullptr ? terms.on_dslash : terms.on_x;
    if (term.clover == nullptr) return;
    clovers_[dslash] = {
        Clovers<F>::address(term.clover, vector),
        term.twisted_clover != nullptr ? Clovers<F>::address(term.twisted_clover, vector) : nullptr};
  }

  /// Returns the emptied list of the spinors to fetch during one of the step's hopping terms.
  QL_INLINE ComingSpinors<F>& expect_spinors(int dslash = 0) {
    spinors_[dslash].clear();
    return spinors_[dslash];
  }

  /// Fetches one of eight shares. With any_rows, shares from 8 on are those of the spinors' following blocks.
  QL_INLINE void fetch(int share, int dslash = 0) { fetch_if(true, share, dslash); }

  /// Fetches a share as `fetch` does, but leaves out the link of direction `share` unless `wants_link` is set.
  QL_INLINE void fetch_if(bool wants_link, int share, int dslash = 0) {
    if constexpr (rows == any_rows) {
      if (--pace_.calls_left == 0) [[unlikely]] {
        pace_.calls_left = pace_.calls_per_share;
        fetch_site<Reuse::soon>(cached_links_, pace_.link_share, pace_.next_share++, true);
      }
    } else {
      // Links are read once per sweep. The non-temporal hint keeps them from evicting the spinors, which are
      // read eight times. At most one pointer is set, but marking both branches as likely saves two jumps in
      // every share.
      const int of_step = dslash * abi::directions + share;
      if (streamed_links_ != nullptr) [[likely]]
        fetch_site<Reuse::none>(streamed_links_, most_link_share, of_step, wants_link);
      if (cached_links_ != nullptr) [[likely]]
        fetch_site<Reuse::soon>(cached_links_, most_link_share, of_step, wants_link);
    }
    spinors_[dslash].fetch(share);
  }

 private:
  static constexpr int shares = dslashes * abi::directions;
  static constexpr std::size_t most_link_share =
      (Blocks<F, abi::directions*(rows != any_rows ? rows : abi::colours) * abi::colours>::bytes + shares - 1) /
      shares;

  struct Clover {
    const void *hermitian = nullptr, *twisted = nullptr;
  };
  struct Pace {
    std::size_t link_share = 0;
    std::int64_t calls_per_share = 0, calls_left = 0;
    int next_share = 0;
  };

  /// The links and clover terms advance together, because a core draws more bandwidth from several streams than
  /// from one.
  template <Reuse reuse>
  QL_INLINE void fetch_site(const void* links, std::size_t link_share, int share, bool with_links) const {
    if (with_links && share < link_shares_)
      prefetch<reuse, most_link_share>(static_cast<const char*>(links) + share * link_share);
    QL_UNROLL for (const Clover& clover : clovers_) {
      if (clover.hermitian == nullptr) return;
      prefetch<reuse, Clovers<F>::bytes, shares>(clover.hermitian, share);
      if (clover.twisted != nullptr) [[unlikely]]
        prefetch<reuse, Clovers<F>::bytes, shares>(clover.twisted, share);
    }
  }

  const void *cached_links_ = nullptr, *streamed_links_ = nullptr;
  int link_shares_ = 0;
  Clover clovers_[dslashes];
  Pace pace_;
  ComingSpinors<F> spinors_[dslashes];
};

}  // namespace
}  // namespace ql::kernels
