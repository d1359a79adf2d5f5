// From an operator's options to the parameters of its action.
#pragma once

#include <variant>

#include "base/options.hpp"
#include "operators/mobius/mobius_operator.hpp"
#include "operators/staggered/staggered_operator.hpp"
#include "operators/wilson/wilson_type.hpp"

namespace ql {

using ActionParameters = std::variant<WilsonParameters, MobiusParameters, StaggeredParameters>;

/// Refuses operator options that contradict one another. Some may still be missing.
void check_consistent(const Options& dirac);
/// Of the host's gamma5, against gx gy gz gt.
double gamma5_sign(const Options& dirac);
/// What the action adds to the diagonal of the isotropic Wilson operator, in units of the hopping parameter.
double diagonal_shift(const Options& dirac);
/// Refuses if a physical parameter is missing.
ActionParameters action_parameters(const Options& dirac);
BoundaryPhases boundary_of(const Options& dirac);
StaggeredPhases staggered_phases(const Options& dirac);
Compression compression_of(const Options& dirac);
SchurChoice schur_choice(const Options& dirac);

}  // namespace ql
