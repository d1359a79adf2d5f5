// Every option, with its type, default and help. The C API, the command's flags and the reference page all come
// from these tables.
#pragma once

#include <array>

#include "base/options.hpp"

namespace ql::options {

extern const OptionTable lattice, layout, gauge, file, gauge_output, heat_bath, dirac, solver, field,
    field_output;

inline constexpr std::array all{&lattice,   &layout, &gauge,  &file,  &gauge_output,
                                &heat_bath, &dirac,  &solver, &field, &field_output};

}  // namespace ql::options
