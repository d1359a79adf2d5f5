// The options of measurements, and the typed settings that they give.
#pragma once

#include "measure/quark_smearing.hpp"
#include "options/tables.hpp"

namespace ql {
namespace options {
const OptionTable& quark_smearing();
}

QuarkSmearing quark_smearing_of(const Options& quark_smearing, const FermionAction& action);

}  // namespace ql
