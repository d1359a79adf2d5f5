// The stencils that an operator uses, each with lane permutations that carry the operator's boundary phases.
#pragma once

#include <map>
#include <tuple>

#include "lattice/stencil/stencil.hpp"

namespace ql {

struct Neighbourhood {
  Stencil& stencil;
  PhasedPermutations permutations;
};

class Neighbourhoods {
 public:
  /// A precision, the target sites, and whatever else tells the operator's stencils apart.
  using Key = std::tuple<Precision, Sites, int>;

  void set_boundary(const BoundaryPhases& boundary) {
    if (boundary != boundary_) known_.clear();
    boundary_ = boundary;
  }

  /// Calls `stencil_of` only for a new key or boundary. Collective.
  const Neighbourhood& get(const Key& key, FunctionRef<Stencil&()> stencil_of) {
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
    Stencil& stencil = stencil_of();
    return known_.emplace(key, Neighbourhood{stencil, stencil.permutations_for(boundary_)}).first->second;
  }

 private:
  BoundaryPhases boundary_ = periodic;
  std::map<Key, Neighbourhood> known_;
};

}  // namespace ql
