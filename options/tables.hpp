// Every option, with its type, default and help. The C API, the command's flags and the reference page all come
// from these tables.
#pragma once

#include <array>

#include "base/options.hpp"

namespace ql::options {

constexpr double most_seed = 9007199254740991;  // 2^53 - 1: every seed can be set as a double.

/// A zero solution has the relative residual 1, and a tolerance such as 1e10 has lost its minus sign.
constexpr double loosest_tolerance = 0.5;

extern const OptionTable lattice, layout, gauge, file, gauge_output, heat_bath, smearing, dirac, solver, field,
    field_output;

inline constexpr std::array all{&lattice,  &layout, &gauge,  &file,  &gauge_output, &heat_bath,
                                &smearing, &dirac,  &solver, &field, &field_output};

}  // namespace ql::options
