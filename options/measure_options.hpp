// The options of measurements, and the typed settings that they give.
#pragma once

#include "gauge/update/gauge_fixing.hpp"
#include "io/spinor_reader.hpp"
#include "measure/noise.hpp"
#include "measure/quark_smearing.hpp"
#include "options/tables.hpp"

namespace ql {
namespace options {
const OptionTable& quark_smearing();
extern const OptionTable noise, gauge_fixing, field_input;
}  // namespace options

QuarkSmearing quark_smearing_of(const Options& quark_smearing, const FermionAction& action);
NoiseSettings noise_of(const Options& noise);
GaugeFixing gauge_fixing_of(const Options& gauge_fixing);
SpinorReadSettings spinor_read_settings(const Options& field_input);

}  // namespace ql
