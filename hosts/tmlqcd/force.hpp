// Forces in the form in which tmLQCD sums them.
#pragma once

#include <functional>

#include "hosts/tmlqcd/state.hpp"

namespace ql::hosts::tmlqcd {

/// One element for each link.
using Force = std::vector<Algebra>;

/// Converts the force that a call of the library writes to `matrices`. The call returns its status.
Force force_from(const std::function<int(Link* matrices)>& call);
/// What one of tmLQCD's routines adds to the links of the first so many sites. `fields` is left as it is.
Force own_force(Fields fields, int sites, const std::function<void(Fields*)>& routine);

void add(Algebra* sum, double factor, const Force& force);

}  // namespace ql::hosts::tmlqcd
