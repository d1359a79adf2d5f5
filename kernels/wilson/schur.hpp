// Both Dslashes of the Schur operator in one sweep, which reads each link once. A step gathers the hopping term
// of a site, applies the site's diagonal term, and scatters the result back through the same eight links.
// lattice/geometry/fused_table.hpp explains the accumulators that receive it, and the boundary sites.
#pragma once

#include "kernels/wilson/doublet_term.hpp"
#include "kernels/wilson/some_neighbours.hpp"

namespace ql::kernels {
namespace {

/// Turns the hopping term of the first Dslash into its result, in place, and stores that if a neighbour will
/// gather it. Then applies the scale of the links for the way back.
template <class F, bool twisted, class Scale>
QL_CPU_NOINLINE void finish_first(void* middle, const abi::WilsonDslash& first, std::int64_t vector, int block,
                                  const Scale& scale, bool stores) {
  using Plain = Floating<typename F::C>;
  if (!is_one(first.terms.on_dslash))
    write_by_chirality<Plain>(middle, 0, false, [&](int chirality) QL_LAMBDA {
      return apply_diagonal_term<F, twisted>(first.terms.on_dslash, vector, chirality,
                                             Chirality<Plain>(middle, 0, chirality));
    });
  if (stores)
    Spinors<F>::write(first.output.out, vector * first.stencil.blocks + block,
                      Accumulators<F>::read(middle, 0));
  if constexpr (!__is_same(Scale, Unit)) {
    auto spinor = Accumulators<F>::read(middle, 0);
    QL_UNROLL for (auto& component : spinor.at) component = scaled(scale, component);
    Accumulators<F>::write(middle, 0, spinor);
  }
}

/// Writes one flavour of term psi. Both hold two accumulators.
template <class F>
QL_CPU_NOINLINE void apply_to_accumulators(void* out, const abi::DiagonalTerm& term, std::int64_t vector,
                                           int flavour, const void* psi) {
  using Plain = Floating<typename F::C>;
  write_by_chirality<Plain>(out, flavour, false, [&](int chirality) QL_LAMBDA {
    return apply_doublet_term<F>(term, vector, flavour, chirality,
                                 [&](int which) QL_LAMBDA { return Chirality<Plain>(psi, which, chirality); });
  });
}

/// Does for the two flavours of a doublet what finish_first does for one.
template <class F, class Scale>
QL_CPU_NOINLINE void finish_first_doublet(void* middle, const abi::WilsonDslash& first, std::int64_t vector,
                                          int block, const Scale& scale, bool stores) {
  alignas(64) typename F::C::Real results[2][Accumulators<F>::words];
  for (int flavour = 0; flavour < 2; ++flavour)
    apply_to_accumulators<F>(results, first.terms.on_dslash, vector, flavour, middle);
  QL_CPU_NO_UNROLL for (int flavour = 0; flavour < 2; ++flavour) {
    auto spinor = Accumulators<F>::read(results, flavour);
    if (stores) Spinors<F>::write(first.output.out, vector * first.stencil.blocks + block + flavour, spinor);
    QL_UNROLL for (auto& component : spinor.at) component = scaled(scale, component);
    Accumulators<F>::write(middle, flavour, spinor);
  }
}

/// Adds what the spinor `middle` contributes to the second Dslash to the accumulators of its site's neighbours.
template <class F, class Schedule, class Links, class Prefetch, class C = typename F::C>
inline QL_INLINE void scatter(const abi::WilsonSchur& args, Position at, const void* middle, Links& links,
                              const Prefetch& prefetch) {
  const abi::WilsonStencil& stencil = args.second.stencil;
  const WilsonNeighbours<F, Lookup::each_time> neighbours(stencil, 0);
  const Column<Accumulators<F>, typename C::Real> accumulators(args.accumulators, {at.block, stencil.blocks});
  const abi::Scatter* const targets = args.scatters + at.step * abi::directions;
  // A neighbour sees this site in the direction of its projector, so the site sees it in the opposite one.
  const std::ptrdiff_t flip = flip_of(stencil) ^ 1;
  const auto add_term = [&]<class Term>(const Term& term) QL_LAMBDA {
    const std::ptrdiff_t direction = term.projector ^ flip;
    const abi::Scatter& target = targets[direction];
    auto* const accumulator = accumulators[target.accumulator];
    const bool empty = target.first[(direction & 1) ^ (Term::follows_opposite ? 1 : 0)];
    Colours<C> product = links.adjoint_times(term, project<C>(term, Accumulators<F>::view(middle, 0)));
    neighbours.deliver(product, {0, 0, target.permutation, false}, term.projector, at.block);
    const auto each = [&](int c) QL_LAMBDA { return product[c]; };
    add_in_memory<C>(accumulator, empty ? zero_spinor<C> : accumulator, term, each, each);
  };
  Schedule::for_each_term(prefetch, add_term, [&](std::ptrdiff_t projector) QL_LAMBDA {
    return targets[projector ^ flip].accumulator >= 0;
  });
}

/// Tells the prefetcher what a step of the fused sweep will read and write. The step gathers for each flavour,
/// and then scatters for each.
template <int flavours, class F, int rows>
inline QL_INLINE void expect_step(Prefetcher<F, rows, 2 * flavours>& prefetcher, const abi::WilsonSchur& args,
                                  Position first, const Operands& updated, const Operands& finished) {
  const abi::WilsonStencil& stencil = args.first.stencil;
  const abi::Return& way_back = args.returns[first.step];
  const abi::Scatter* const targets = args.scatters + first.step * abi::directions;
  prefetch_table(&way_back);
  prefetch_table<abi::directions>(targets);
  prefetcher.expect_site(stencil, first.step);
  prefetcher.expect_clover(args.first.terms, first.vector(stencil), 0);
  if (way_back.finished >= 0) prefetcher.expect_clover(args.second.terms, way_back.finished, 1);

  QL_CPU_NO_UNROLL for (int flavour = 0; flavour < flavours; ++flavour) {
    const Position at = first.of_flavour(flavour);
    const auto index_of = [&](std::int64_t vector) QL_LAMBDA { return vector * stencil.blocks + at.block; };
    ComingSpinors<F>& gathering = prefetcher.expect_spinors(flavour);
    gathering.add_neighbours(stencil, at);
    if (way_back.updated >= 0) gathering.add(updated, index_of(way_back.updated));

    ComingSpinors<F>& scattering = prefetcher.expect_spinors(flavours + flavour);
    for (unsigned cold = way_back.cold; cold != 0; cold &= cold - 1)
      scattering.add_accumulator(args.accumulators, index_of(targets[__builtin_ctz(cold)].accumulator));
    if (way_back.stores) scattering.add(args.first.output.out, at.index(stencil));
    if (way_back.finished >= 0) scattering.add(finished, index_of(way_back.finished));
  }
}

template <class F, int rows, int flavours>
void schur_sweep(const abi::WilsonSchur& args, abi::Range steps) {
  using C = typename F::C;
  using Schedule = typename Schedules<C>::Fused;
  const abi::WilsonStencil& stencil = args.first.stencil;
  Operands updated;
  if (args.before != nullptr) updated.add(*args.before);
  Operands finished = operands_of(args.second);
  // The step that completes a vector has just read its input.
  finished.remove(stencil.in);
  Prefetcher<F, rows, 2 * flavours> prefetcher;
  for (Position at = Position::first(stencil, steps.begin, flavours); at.step < steps.end;
       at = at.next(stencil, flavours)) {
    if (stencil.hints.prefetch)
      expect_step<flavours>(prefetcher, args, at.next(stencil, flavours), updated, finished);
    const auto index_of = [&](std::int64_t vector) QL_LAMBDA { return vector * stencil.blocks + at.block; };
    const std::int64_t vector = at.vector(stencil);
    const abi::Return& way_back = args.returns[at.step];
    if (args.before != nullptr && way_back.updated >= 0)
      for (int flavour = 0; flavour < flavours; ++flavour)
        run_on_block<F>(*args.before, way_back.updated, at.block / args.before->ls,
                        index_of(way_back.updated) + flavour);

    typename Schedule::template Links<F, rows> links;
    links.load(stencil, vector);
    const WilsonNeighbours<F, Schedule::lookup> neighbours(stencil, at.step);
    alignas(64) typename C::Real middle[flavours][Accumulators<F>::words];
    QL_CPU_NO_UNROLL for (int flavour = 0; flavour < flavours; ++flavour) {
      Schedule sum(middle[flavour]);
      add_hopping_term(sum, links, neighbours, at.block + flavour,
                       [&](int share) QL_LAMBDA { prefetcher.fetch(share, flavour); });
      sum.store(links.scale());
    }
    if constexpr (flavours == 2) {
      finish_first_doublet<F>(middle, args.first, vector, at.block, links.scale(), way_back.stores);
    } else if (args.first.terms.on_dslash.twisted_mass != 0) [[unlikely]] {
      finish_first<F, true>(middle, args.first, vector, at.block, links.scale(), way_back.stores);
    } else {
      finish_first<F, false>(middle, args.first, vector, at.block, links.scale(), way_back.stores);
    }
    QL_CPU_NO_UNROLL for (int flavour = 0; flavour < flavours; ++flavour)
        scatter<F, Schedule>(args, at.of_flavour(flavour), middle[flavour], links,
                             [&](int share) QL_LAMBDA { prefetcher.fetch(share, flavours + flavour); });

    if (way_back.finished >= 0)
      finish_flavours<F, flavours>(args.second, way_back.finished, at.block,
                                   Accumulators<F>::address(args.accumulators, index_of(way_back.accumulator)));
  }
  if (args.second.stencil.hints.stream_stores) C::end_streaming();
}

template <class F, int flavours = 1>
void wilson_schur(const abi::WilsonSchur& args, abi::Range steps) {
  if (args.first.stencil.link_rows == abi::colours) return schur_sweep<F, abi::colours, flavours>(args, steps);
  schur_sweep<F, abi::fewest_rows, flavours>(args, steps);
}

/// Gathers the directions that boundary sites still lack.
template <class F, int rows, int flavours>
void remainder_sweep(const abi::WilsonRemainder& args, abi::Range steps) {
  using C = typename F::C;
  const abi::WilsonStencil& stencil = args.dslash.stencil;
  const Operands operands = operands_of(args.dslash);
  const auto accumulator_of = [&](Position at) QL_LAMBDA {
    return std::int64_t{args.partials[at.step].accumulator} * stencil.blocks + at.block;
  };
  Prefetcher<F, rows> prefetcher;
  for (Position source = Position::first(stencil, steps.begin, flavours); source.step < steps.end;
       source = source.next(stencil, flavours)) {
    alignas(64) typename C::Real accumulators[flavours][Accumulators<F>::words];
    QL_CPU_NO_UNROLL for (int flavour = 0; flavour < flavours; ++flavour) {
      const Position at = source.of_flavour(flavour);
      const Position next = source.next(stencil, flavours).of_flavour(flavour);
      const abi::Partial coming = args.partials[next.step];
      if (stencil.hints.prefetch) {
        ComingSpinors<F>& spinors = expect_dslash(prefetcher, args.dslash, next, operands);
        if (coming.accumulator >= 0) spinors.add_accumulator(args.accumulators, accumulator_of(next));
      }
      const abi::Partial partial = args.partials[at.step];
      typename C::Real* const accumulator = accumulators[flavour];
      gather_some(accumulator, stencil, at, partial.remaining, prefetcher, coming.remaining);
      if (partial.accumulator >= 0) {
        const auto earlier = Accumulators<F>::view(args.accumulators, accumulator_of(at));
        const auto gathered = Accumulators<F>::view(accumulator, 0);
        QL_UNROLL for (int k = 0; k < abi::spinor_size; ++k)
            store(accumulator + k * Vectors<C>::words, earlier[k] + gathered[k]);
      }
    }
    finish_flavours<F, flavours>(args.dslash, source.vector(stencil), source.block, accumulators);
  }
  if (stencil.hints.stream_stores) C::end_streaming();
}

template <class F, int flavours = 1>
void wilson_remainder(const abi::WilsonRemainder& args, abi::Range steps) {
  if (args.dslash.stencil.link_rows == abi::colours)
    return remainder_sweep<F, abi::colours, flavours>(args, steps);
  remainder_sweep<F, abi::fewest_rows, flavours>(args, steps);
}

}  // namespace
}  // namespace ql::kernels
