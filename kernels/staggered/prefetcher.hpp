// What a staggered sweep prefetches. It does little arithmetic with each link, so its speed is set by the rate
// at which the links can be read.
#pragma once

#include "kernels/simd/prefetch.hpp"
#include "kernels/staggered/links.hpp"
#include "kernels/stencil/neighbours.hpp"
#include "kernels/stencil/position.hpp"

namespace ql::kernels {
namespace {

template <class F>
using ColourVectors = Blocks<F, abi::colours>;

/// Prefetches a step's links in equal shares, one for each direction of each of the step's `dslashes` hopping
/// terms. The links of all terms advance together, because a core draws more bandwidth from two streams than
/// from one.
template <class F, int dslashes = 1>
class LinkPrefetcher {
 public:
  QL_INLINE LinkPrefetcher(const abi::StaggeredStencil& stencil, std::int64_t step) {
    QL_UNROLL for (int i = 0; i < streams; ++i) {
      const bool own_term = i < stencil.term_count;
      const abi::StaggeredTerm& term = stencil.terms[own_term ? i : 0];
      const std::size_t bytes =
          term.compressed ? TermBlocks<F, abi::fewest_rows>::bytes : TermBlocks<F, abi::colours>::bytes;
      // If there is only one term, both streams fetch its links, and each takes every second share.
      next_[i] = static_cast<const char*>(term.links) + stencil.table.vectors[step] * bytes +
                 (own_term ? 0 : bytes / shares);
      strides_[i] = stencil.term_count == streams ? bytes / shares : streams * bytes / shares;
    }
  }

  QL_INLINE void fetch(const abi::CacheHints& hints) {
    if (hints.stream_links) {
      fetch<Reuse::none>();
    } else {
      fetch<Reuse::soon>();
    }
  }

 private:
  static constexpr int streams = abi::max_staggered_terms;
  static constexpr int shares = dslashes * streams * abi::directions;

  template <Reuse reuse>
  QL_INLINE void fetch() {
    QL_UNROLL for (int i = 0; i < streams; ++i) {
      prefetch<reuse, TermBlocks<F, abi::colours>::bytes, shares>(next_[i]);
      next_[i] += strides_[i];
    }
  }

  const char* next_[streams];
  std::size_t strides_[streams];
};

/// Prefetches the link to one neighbour.
template <class F>
inline QL_INLINE void prefetch_link(const abi::StaggeredStencil& stencil, std::int64_t vector, int neighbour) {
  const abi::StaggeredTerm& term = stencil.terms[neighbour / abi::directions];
  const auto fetch = [&](auto rows) QL_LAMBDA {
    const auto link = TermBlocks<F, rows>::view(term.links, vector)
                          .unscaled(neighbour % abi::directions * rows * abi::colours);
    prefetch<Reuse::soon, Blocks<F, rows * abi::colours>::bytes>(link.data);
    if (rows < abi::colours)
      prefetch<Reuse::soon, Blocks<F, 1>::bytes>(
          TermBlocks<F, rows>::view(term.links, vector)
              .unscaled(abi::directions * rows * abi::colours + neighbour % abi::directions)
              .data);
  };
  if (term.compressed) {
    fetch(Index<abi::fewest_rows>{});
  } else {
    fetch(Index<abi::colours>{});
  }
}

/// Prefetches all of a block's neighbours. The links pass through the first-level cache so fast that none is
/// still there from an earlier step.
template <class F>
class NeighbourPrefetcher {
 public:
  QL_INLINE NeighbourPrefetcher(const abi::Stencil& stencil, Position at)
      : neighbours_(stencil.table.neighbours + at.step * stencil.table.neighbours_per_step),
        in_(stencil.in, {at.block, stencil.blocks}) {}

  QL_INLINE void fetch(std::ptrdiff_t neighbour) const {
    prefetch<Reuse::at_once, ColourVectors<F>::bytes>(in_[neighbours_[neighbour].vector]);
  }

 private:
  const abi::Neighbour* neighbours_;
  Column<ColourVectors<F>> in_;
};

template <class F>
inline QL_INLINE void prefetch_operands(const Operands& operands, std::int64_t block) {
  for (const void* field : operands)
    prefetch<Reuse::soon, ColourVectors<F>::bytes>(ColourVectors<F>::address(field, block));
}

inline QL_INLINE void prefetch_neighbour_table(const abi::StencilTable& table, std::int64_t step) {
  prefetch_table<abi::max_staggered_terms * abi::directions>(table.neighbours +
                                                             step * table.neighbours_per_step);
}

}  // namespace
}  // namespace ql::kernels
