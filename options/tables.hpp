// Every option, with its type, default and help. The C API, the command's flags and the reference page all come
// from these tables.
#pragma once

#include <vector>

#include "base/options.hpp"
#include "gauge/smearing/smearing_options.hpp"
#include "operators/operator_options.hpp"

namespace ql::options {

constexpr double most_seed = 9007199254740991;  // 2^53 - 1: every seed can be set as a double.

/// A tolerance must stay below 1, which is the relative residual of a zero solution. The limit also catches a
/// lost minus sign, as in 1e10.
constexpr double loosest_tolerance = 0.5;

extern const OptionTable lattice, layout, gauge, file, gauge_output, heat_bath, solver, field, field_output;

/// Returns the tables above and those of smearing and of operators, in the order of the options page.
std::vector<const OptionTable*> all();

}  // namespace ql::options
