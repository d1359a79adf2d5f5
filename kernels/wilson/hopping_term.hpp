// The Wilson hopping term at one site. Every Wilson-type and domain-wall sweep, on every target, uses this
// formula.
#pragma once

#include "kernels/stencil/neighbours.hpp"
#include "kernels/stencil/position.hpp"
#include "kernels/wilson/schedules.hpp"

namespace ql::kernels {
namespace {

/// The neighbours of a step, by projector. What crosses a boundary is a half spinor.
template <class F, Lookup lookup, Region region = Region::anywhere>
struct WilsonNeighbours : Neighbours<F, abi::spinor_size, abi::half_spinor_size, lookup, region> {
  QL_INLINE WilsonNeighbours(const abi::WilsonStencil& stencil, std::int64_t step)
      : WilsonNeighbours::Neighbours(stencil, step, stencil.weights, stencil.dagger) {}

  template <class Term, class Input>
  QL_INLINE auto projected(const Term& term, int block, const Input& input) const {
    return this->get(term.projector, block, term.spin * abi::colours,
                     [&](typename F::View psi) QL_LAMBDA { return project<typename F::C>(term, input(psi)); });
  }
};

/// The input of the hopping term, as a function of a view of a stored spinor. This one is the spinor itself,
/// whereas domain walls may use MixedInput.
struct AsStored {
  template <class View>
  QL_INLINE View operator()(View psi) const {
    return psi;
  }
};

/// Adds (1 -+ gamma_mu) U psi(x +- mu) for each wanted projector to a schedule's sum for one block. The sum
/// lacks the factor links.scale().
template <class Schedule, class Links, class Around, class Prefetch, class Input = AsStored,
          class Wanted = EveryNeighbour>
inline QL_INLINE void add_hopping_term(Schedule& sum, Links& links, Around& neighbours, int block,
                                       const Prefetch& prefetch, const Input& input = {},
                                       const Wanted& wanted = {}) {
  const auto add_term = [&](const auto& term) QL_LAMBDA {
    const auto half = neighbours.projected(term, block, input);
    sum.reconstruct_and_add(term, links.times(term, half));
  };
  Schedule::for_each_term(prefetch, add_term, wanted);
}

/// Packs the half spinors that another rank's hopping term needs.
template <class F>
QL_DEVICE void wilson_pack(const abi::Pack& args, abi::Range records) {
  pack_face<F, abi::half_spinor_size>(args, records, [&](std::int64_t block) QL_LAMBDA {
    return half_spinor<typename F::C>(args.projector, Spinors<F>::view(args.field, block));
  });
}

}  // namespace
}  // namespace ql::kernels
