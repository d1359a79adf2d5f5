// The options of link smearing, which operators accept too.
#pragma once

#include "base/options.hpp"
#include "gauge/smearing/smearing.hpp"

namespace ql {
namespace options {
extern const OptionTable smearing;
}

/// Reads any options that have the keys of smearing. Refuses steps without their weight, and the reverse.
Smearing smearing_of(const Options& smearing);

}  // namespace ql
