// The staggered Dslash. It does little arithmetic with each link, so its speed is set by the rate at which the
// links can be read.
#pragma once

#include "kernels/abi/staggered.hpp"
#include "kernels/simd/prefetch.hpp"
#include "kernels/stencil/colour.hpp"
#include "kernels/stencil/neighbours.hpp"
#include "kernels/stencil/position.hpp"

namespace ql::kernels {
namespace {

template <class F>
using ColourVectors = Blocks<F, abi::colours>;

/// The sources that are multiplied by a link while that link is in the registers.
struct SourceGroup {
  static constexpr int capacity = 16;

  /// Takes the sources from `first` on that have not converged.
  QL_INLINE SourceGroup(const abi::StaggeredStencil& stencil, int first) {
    for (int source = first; source < stencil.blocks && source < first + capacity; ++source)
      if (!has_converged(stencil.converged, source)) sources[count++] = source;
  }

  int count = 0;
  int sources[capacity];
};

/// The group for a field of one source, whose sum can stay in the registers too.
struct OnlySource {
  static constexpr int capacity = 1;
  static constexpr int count = 1;
  static constexpr int sources[capacity] = {0};
};

template <class F, bool compressed>
using TermLinks = Blocks<F, compressed ? abi::compressed_staggered_links : abi::whole_staggered_links>;

/// Prefetches a step's links, a share at each direction. The links of all terms advance together, because a
/// core draws more bandwidth from two streams than from one.
template <class F>
class LinkPrefetcher {
 public:
  QL_INLINE LinkPrefetcher(const abi::StaggeredStencil& stencil, std::int64_t step) {
    QL_UNROLL for (int i = 0; i < streams; ++i) {
      const bool own_term = i < stencil.term_count;
      const abi::StaggeredTerm& term = stencil.terms[own_term ? i : 0];
      const std::size_t bytes = term.compressed ? TermLinks<F, true>::bytes : TermLinks<F, false>::bytes;
      // If there is only one term, both streams fetch its links, and each takes every second share.
      next_[i] = static_cast<const char*>(term.links) + stencil.table.vectors[step] * bytes +
                 (own_term ? 0 : bytes / shares);
      strides_[i] = stencil.term_count == streams ? bytes / shares : streams * bytes / shares;
    }
  }

  template <Reuse reuse>
  QL_INLINE void fetch() {
    QL_UNROLL for (int i = 0; i < streams; ++i) {
      prefetch<reuse, TermLinks<F, false>::bytes, shares>(next_[i]);
      next_[i] += strides_[i];
    }
  }

 private:
  static constexpr int streams = abi::max_staggered_terms;
  static constexpr int shares = streams * abi::directions;

  const char* next_[streams];
  std::size_t strides_[streams];
};

/// Adds one term's eight directions to a sum for each source, and prefetches the next step's links and
/// neighbours.
template <class F, int rows, class Group, class C>
inline QL_INLINE void add_term(Colours<C>* sums, const abi::StaggeredStencil& stencil, int term,
                               std::int64_t step, const Group& group, LinkPrefetcher<F>& prefetcher) {
  constexpr int n = abi::colours;
  constexpr bool compressed = rows < n;
  const abi::Neighbour* const of_next_step =
      stencil.table.neighbours + (step + 1) * stencil.table.neighbours_per_step + term * abi::directions;
  const Neighbours<F, n> neighbours(stencil.table, stencil.in, stencil.blocks, step);
  const auto links = TermLinks<F, compressed>::view(stencil.terms[term].links, stencil.table.vectors[step]);
  const C weight = scaled(links.scale(), C::splat(stencil.terms[term].weight));

  QL_CPU_NO_UNROLL for (int direction = 0; direction < abi::directions; ++direction) {
    if (stencil.hints.prefetch) {
      if (stencil.hints.stream_links) prefetcher.template fetch<Reuse::none>();
      if (!stencil.hints.stream_links) prefetcher.template fetch<Reuse::soon>();
    }
    const abi::Neighbour& coming = of_next_step[direction];
    const auto neighbour = [&](int source) QL_LAMBDA {
      if (stencil.hints.prefetch && coming.cold)
        prefetch<Reuse::soon, ColourVectors<F>::bytes>(
            ColourVectors<F>::address(stencil.in, std::int64_t{coming.vector} * stencil.blocks + source));
      return neighbours.get(term * abi::directions + direction, source);
    };
    // Reading a neighbour has branches, across which a link would have to be kept on the stack. So the first
    // neighbour comes before the link.
    Colours<C> v = neighbour(group.sources[0]);
    const Link<F, rows> link(links, direction);
    const C last_weight = compressed ? real_mul(weight, links[abi::directions * rows * n + direction]) : weight;
    for (int i = 0; i < group.count; ++i) {
      if (i > 0) v = neighbour(group.sources[i]);
      Colours<C>& sum = sums[i];
      QL_UNROLL for (int c = 0; c < n; ++c) {
        const C product = link.template times<false>(v, c);
        sum[c] = c < rows ? real_madd(weight, product, sum[c]) : madd(last_weight, product, sum[c]);
      }
    }
  }
}

template <class F, class Group, class C = typename F::C>
inline QL_INLINE void staggered_step(const abi::StaggeredDslash& args, std::int64_t step, const Group& group,
                                     const Operands& operands) {
  const abi::StaggeredStencil& stencil = args.stencil;
  const abi::Output& output = args.output;
  const std::int64_t vector = stencil.table.vectors[step];
  Colours<C> sums[Group::capacity];
  for (int i = 0; i < group.count; ++i) {
    Colours<C>& start = sums[i];
    QL_UNROLL for (C& component : start.at) component = C::splat(0);
    if (output.x != nullptr) {
      start = ColourVectors<F>::read(output.x, vector * stencil.blocks + group.sources[i]);
      QL_UNROLL for (C& component : start.at) component = real_mul(C::splat(args.on_x), component);
    }
    if (!stencil.hints.prefetch) continue;
    for (const void* field : operands)
      prefetch<Reuse::soon, ColourVectors<F>::bytes>(ColourVectors<F>::address(
          field, std::int64_t{stencil.table.vectors[step + 1]} * stencil.blocks + group.sources[i]));
  }
  LinkPrefetcher<F> prefetcher(stencil, step + 1);
  QL_CPU_NO_UNROLL for (int term = 0; term < stencil.term_count; ++term) {
    if (stencil.terms[term].compressed) {
      add_term<F, abi::fewest_rows>(sums, stencil, term, step, group, prefetcher);
    } else {
      add_term<F, abi::colours>(sums, stencil, term, step, group, prefetcher);
    }
  }
  for (int i = 0; i < group.count; ++i) {
    const std::int64_t block = vector * stencil.blocks + group.sources[i];
    ColourVectors<F>::write(output.out, block, sums[i]);
    if (output.then != nullptr) run_on_block<F, abi::colours>(*output.then, vector, group.sources[i], block);
  }
}

template <class F>
void staggered_dslash(const abi::StaggeredDslash& args, abi::Range steps) {
  const abi::StaggeredStencil& stencil = args.stencil;
  const Operands operands = operands_of(args);
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    if (stencil.hints.prefetch)
      prefetch_table<abi::max_staggered_terms * abi::directions>(stencil.table.neighbours +
                                                                 step * stencil.table.neighbours_per_step);
    if (stencil.blocks == 1) {
      staggered_step<F>(args, step, OnlySource{}, operands);
      continue;
    }
    for (int first = 0; first < stencil.blocks; first += SourceGroup::capacity)
      if (const SourceGroup group(stencil, first); group.count > 0)
        staggered_step<F>(args, step, group, operands);
  }
}

}  // namespace
}  // namespace ql::kernels
