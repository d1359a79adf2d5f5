#include "lattice/stencil/fused_stencil.hpp"

#include <utility>

namespace ql {

FusedStencil::FusedStencil(const abi::Memory& memory, Stencil& first, Stencil& second)
    : first_(first),
      second_(second),
      plan_(make_fused_plan(first.plan(), second.plan())),
      vectors_(memory, std::exchange(plan_.vectors, {})),
      legs_(memory, std::exchange(plan_.legs, {})),
      returns_(memory, std::exchange(plan_.returns, {})),
      partials_(memory, std::exchange(plan_.partials, {})) {}

abi::Plan FusedStencil::with_own_steps(abi::Plan plan) const {
  plan.vectors = vectors_.as<std::int32_t>();
  plan.legs = legs_.as<abi::Leg>();
  return plan;
}

void FusedStencil::sweep(const Hop& first, const Hop& second, Kernel fused, Stencil::Kernel seams) {
  first_.sweep(first.edges, first.faces, plan_.outward, [&](const abi::Plan& plan, int part, Range steps) {
    fused(with_own_steps(plan), second_.tables(second.edges), part, steps);
  });
  second_.sweep(second.edges, second.faces, plan_.inward, [&](const abi::Plan& plan, int part, Range steps) {
    if (steps.begin < plan_.first_seam) {
      fused(with_own_steps(first_.tables(first.edges)), plan, part, steps);
    } else {
      seams(with_own_steps(plan), part, steps);
    }
  });
}

}  // namespace ql
