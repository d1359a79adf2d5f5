// The staggered hop. It does little with each link, so it is a matter of keeping their stream coming.
#pragma once

#include "kernels/abi/staggered.hpp"
#include "kernels/blas/fused_blas.hpp"
#include "kernels/simd/prefetch.hpp"
#include "kernels/stencil/colour.hpp"
#include "kernels/stencil/neighbours.hpp"

namespace ql::kernels {
namespace {

template <class F>
using ColourVectors = Blocks<F, abi::colours>;

/// The neighbour beyond a boundary of the rank or the lattice.
template <class F, class C>
QL_NOINLINE void cross_colours(Colours<C>& values, const abi::StencilTable& table,
                               const abi::Neighbour& neighbour, BlockOf which) {
  cross_edge<F>(values, table, neighbour, which);
}

template <class F, class C = typename F::C>
inline QL_INLINE Colours<C> neighbour_colours(const abi::StaggeredDslash& hop, const abi::Neighbour& neighbour,
                                              int block) {
  Colours<C> v = ColourVectors<F>::read(hop.in, std::int64_t{neighbour.vector} * hop.blocks + block);
  // They are rounded as a halo would round them, so that a rank boundary changes no bit.
  QL_UNROLL for (C& component : v.at) component = as_stored(component);
  if (neighbour.permutation == 0) return v;
  const abi::LanePermutation& permutation = hop.table.permutations[neighbour.permutation];
  if (permutation.owners > 0 || permutation.phased) [[unlikely]] {
    Colours<C> beyond = v;
    cross_colours<F>(beyond, hop.table, neighbour, {block, hop.blocks});
    return beyond;
  }
  permute_all(v, permutation.from);
  return v;
}

/// Sources that go through a link while it is in the registers.
struct SourceGroup {
  static constexpr int capacity = 16;

  /// Those from `first` on that are not idle.
  QL_INLINE SourceGroup(const abi::StaggeredDslash& hop, int first) {
    for (int source = first; source < hop.blocks && source < first + capacity; ++source)
      if (!has_converged(hop.converged, source)) sources[count++] = source;
  }

  int count = 0;
  int sources[capacity];
};

/// The same for a field of one source, whose sum can stay in the registers too.
struct OnlySource {
  static constexpr int capacity = 1;
  static constexpr int count = 1;
  static constexpr int sources[capacity] = {0};
};

template <class F, bool compressed>
using TermLinks = Blocks<F, compressed ? abi::compressed_staggered_links : abi::whole_staggered_links>;

/// Prefetches a step's links, a little at each leg. Those of all terms advance together, because a core draws
/// more from two streams than from one.
template <class F>
class LinkLookahead {
 public:
  QL_INLINE LinkLookahead(const abi::StaggeredDslash& hop, std::int64_t step) {
    QL_UNROLL for (int i = 0; i < streams; ++i) {
      const bool own_term = i < hop.term_count;
      const abi::StaggeredTerm& term = hop.terms[own_term ? i : 0];
      const std::size_t bytes = term.compressed ? TermLinks<F, true>::bytes : TermLinks<F, false>::bytes;
      // A lone term is taken at twice the pace.
      next_[i] = static_cast<const char*>(term.links) + hop.table.vectors[step] * bytes +
                 (own_term ? 0 : bytes / turns);
      strides_[i] = hop.term_count == streams ? bytes / turns : streams * bytes / turns;
    }
  }

  template <Reuse reuse>
  QL_INLINE void take_turn() {
    QL_UNROLL for (int i = 0; i < streams; ++i) {
      prefetch<reuse, TermLinks<F, false>::bytes, turns>(next_[i]);
      next_[i] += strides_[i];
    }
  }

 private:
  static constexpr int streams = abi::max_staggered_terms;
  static constexpr int turns = streams * abi::directions;

  const char* next_[streams];
  std::size_t strides_[streams];
};

/// Adds one term's legs at a step to a sum for each source, and asks for the next step's links and neighbours.
template <class F, int rows, class Group, class C>
inline QL_INLINE void add_term(Colours<C>* sums, const abi::StaggeredDslash& hop, int term, std::int64_t step,
                               const Group& group, LinkLookahead<F>& ahead) {
  constexpr int n = abi::colours;
  constexpr bool compressed = rows < n;
  const abi::Neighbour* const neighbours =
      hop.table.neighbours + step * hop.table.neighbours_per_step + term * abi::directions;
  const auto links = TermLinks<F, compressed>::view(hop.terms[term].links, hop.table.vectors[step]);
  const C weight = scaled(links.scale(), C::splat(hop.terms[term].weight));

  QL_NO_UNROLL for (int direction = 0; direction < abi::directions; ++direction) {
    if (hop.hints.prefetch) {
      if (hop.hints.stream_links) ahead.template take_turn<Reuse::none>();
      if (!hop.hints.stream_links) ahead.template take_turn<Reuse::soon>();
    }
    const abi::Neighbour& coming = neighbours[hop.table.neighbours_per_step + direction];
    const Link<F, rows> link(links, direction);
    const C last_weight = compressed ? real_mul(weight, links[abi::directions * rows * n + direction]) : weight;
    for (int i = 0; i < group.count; ++i) {
      if (hop.hints.prefetch && coming.cold)
        prefetch<Reuse::soon, ColourVectors<F>::bytes>(
            ColourVectors<F>::address(hop.in, std::int64_t{coming.vector} * hop.blocks + group.sources[i]));
      const Colours<C> v = neighbour_colours<F>(hop, neighbours[direction], group.sources[i]);
      Colours<C>& sum = sums[i];
      QL_UNROLL for (int c = 0; c < n; ++c) {
        const C product = link.template times<false>(v, c);
        sum[c] = c < rows ? real_madd(weight, product, sum[c]) : madd(last_weight, product, sum[c]);
      }
    }
  }
}

template <class F, class Group, class C = typename F::C>
inline QL_INLINE void staggered_step(const abi::StaggeredDslash& hop, std::int64_t step, const Group& group,
                                     const Operands& operands) {
  const std::int64_t vector = hop.table.vectors[step];
  Colours<C> sums[Group::capacity];
  for (int i = 0; i < group.count; ++i) {
    Colours<C>& start = sums[i];
    QL_UNROLL for (C& component : start.at) component = C::splat(0);
    if (hop.x != nullptr) {
      start = ColourVectors<F>::read(hop.x, vector * hop.blocks + group.sources[i]);
      QL_UNROLL for (C& component : start.at) component = real_mul(C::splat(hop.on_x), component);
    }
    if (!hop.hints.prefetch) continue;
    for (const void* field : operands)
      prefetch<Reuse::soon, ColourVectors<F>::bytes>(ColourVectors<F>::address(
          field, std::int64_t{hop.table.vectors[step + 1]} * hop.blocks + group.sources[i]));
  }
  LinkLookahead<F> ahead(hop, step + 1);
  QL_NO_UNROLL for (int term = 0; term < hop.term_count; ++term) {
    if (hop.terms[term].compressed) {
      add_term<F, abi::fewest_rows>(sums, hop, term, step, group, ahead);
    } else {
      add_term<F, abi::colours>(sums, hop, term, step, group, ahead);
    }
  }
  for (int i = 0; i < group.count; ++i) {
    const std::int64_t block = vector * hop.blocks + group.sources[i];
    ColourVectors<F>::write(hop.out, block, sums[i]);
    if (hop.then != nullptr) run_on_block<F, abi::colours>(*hop.then, vector, group.sources[i], block);
  }
}

template <class F>
void staggered_hop(const abi::StaggeredDslash& hop, abi::Range steps) {
  Operands operands;
  operands.add(hop.x);
  operands.add(hop.out);
  if (hop.then != nullptr) operands.add(*hop.then);
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    if (hop.hints.prefetch)
      prefetch_table<abi::max_staggered_terms * abi::directions>(hop.table.neighbours +
                                                                 step * hop.table.neighbours_per_step);
    if (hop.blocks == 1) {
      staggered_step<F>(hop, step, OnlySource{}, operands);
      continue;
    }
    for (int first = 0; first < hop.blocks; first += SourceGroup::capacity)
      staggered_step<F>(hop, step, SourceGroup(hop, first), operands);
  }
}

}  // namespace
}  // namespace ql::kernels
