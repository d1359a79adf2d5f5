// The options of link smearing, which operators accept too.
#pragma once

#include "base/options.hpp"
#include "gauge/smearing/smearing.hpp"

namespace ql {
namespace options {
extern const OptionTable smearing;
}

/// Reads the smearing from any options that include its keys. Refuses a number of steps without a weight, and a
/// weight without a number of steps.
Smearing smearing_of(const Options& smearing);

}  // namespace ql
