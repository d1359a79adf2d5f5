// From the options of an operator and of the sea quarks to the quark content of a simulation.
#pragma once

#include "hmc/flavours.hpp"

namespace ql {

Flavours flavours_of(const Options& dirac, const Options& sea);

/// A list of integers.
std::vector<int> whole_numbers(const Options& options, std::string_view key);

}  // namespace ql
