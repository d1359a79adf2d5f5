#include "options/measure_options.hpp"

namespace ql {
namespace {

std::vector<OptionSpec> quark_smearing_specs() {
  using enum OptionType;
  std::vector<OptionSpec> specs{
      {"width", real, "", "The smearing is (1 + width^2 / (4 steps) Laplacian)^steps.", "", 0, 1000},
      {"steps", integer, "", "The number of steps, at least 1.5 width^2.", "", 0, 1e6},
      {"momentum_x", real, "0", "The momentum that the smearing favours, in units of 2 pi / L.", "",
       -max_extent, max_extent},
      {"momentum_y", real, "0", "The same along y.", "", -max_extent, max_extent},
      {"momentum_z", real, "0", "The same along z.", "", -max_extent, max_extent},
      {"slice", integer, "", "The only time slice to smear. The others are then copied.", "", 0,
       max_extent - 1},
  };
  for (OptionSpec spec : options::smearing.specs) {
    // The links of a Laplacian in space are as a rule smeared in space alone.
    if (spec.key == "smear_dims") spec.fallback = "3";
    specs.push_back(spec);
  }
  return specs;
}

}  // namespace

const OptionTable& options::quark_smearing() {
  static const std::vector<OptionSpec> specs = quark_smearing_specs();
  static const OptionTable table{"quark smearing", specs};
  return table;
}

QuarkSmearing quark_smearing_of(const Options& quark_smearing, const FermionAction& action) {
  const bool has_tastes = action.has.quarks && !action.has.spin;
  const QuarkSmearing smearing{
      .width = quark_smearing.real("width"),
      .steps = static_cast<int>(quark_smearing.integer("steps")),
      .links = smearing_of(quark_smearing),
      .momentum = {quark_smearing.real("momentum_x"), quark_smearing.real("momentum_y"),
                   quark_smearing.real("momentum_z")},
      .spacing = has_tastes ? 2 : 1};
  require_stable(smearing);
  return smearing;
}

}  // namespace ql
