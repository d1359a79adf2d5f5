#include "options/measure_options.hpp"

namespace ql {
namespace {

using enum OptionType;

constexpr OptionSpec noise_specs[] = {
    {"noise", choice, "z4", "The distribution of each number.", "z2|z4|u1|gaussian"},
    {"seed", integer, "", "The seed. Give each configuration its own.", "", 0, options::most_seed},
    {"hit", integer, "0", "Which of the independent noise fields of that seed.", "", 0, options::most_seed},
    {"dilution", subset, "", "The indices that are diluted.", "colour|spin|even-odd|time"},
    {"interlace", integer, "", "With dilution in time, slices this far apart share their sources.", "", 1,
     max_extent},
    {"slice", integer, "", "The only time slice that has noise.", "", 0, max_extent - 1},
};

constexpr OptionSpec gauge_fixing_specs[] = {
    {"gauge", choice, "", "The gauge to reach.", "coulomb|landau"},
    {"tolerance", real, "1e-14", "The largest theta that is accepted, in Coulomb gauge on each time slice.", "",
     1e-28, 1},
    {"max_iterations", integer, "100000", "The most iterations, each of which updates every site once.", "", 0,
     1e9},
    {"overrelaxation", real, "", "From 1 to below 2. By default it is chosen from the lattice's extents.", "",
     1, 2},
    {"slice", integer, "", "The only time slice that is brought to Coulomb gauge.", "", 0, max_extent - 1},
};

constexpr OptionSpec field_input_specs[] = {
    {"first", integer, "", "The first of the file's fields to read, from 0. Without it, all must be read.", "",
     0, 1e9},
    {"checksum", choice, "verify", "Whether to refuse a field that differs from its checksum.",
     "verify|ignore"},
};

std::vector<OptionSpec> quark_smearing_specs() {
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

constinit const OptionTable options::noise{"noise", noise_specs};
constinit const OptionTable options::gauge_fixing{"gauge fixing", gauge_fixing_specs};
constinit const OptionTable options::field_input{"field input", field_input_specs};

NoiseSettings noise_of(const Options& noise) {
  using enum NoiseSettings::Kind;
  const std::vector<int> diluted = noise.has("dilution") ? noise.places("dilution") : std::vector<int>();
  const std::vector<std::string_view> indices = choices_of(options::noise, "dilution");
  const auto dilutes = [&](std::string_view index) {
    return std::ranges::any_of(diluted, [&](int place) { return indices[place] == index; });
  };
  if (noise.has("interlace") && !dilutes("time"))
    refuse("interlace does nothing unless time is among the words of dilution");
  const Dilution::Time time = noise.has("interlace") ? Dilution::Time::interlaced : Dilution::Time::full;
  return {.kind = noise.pick<NoiseSettings::Kind>("noise",
                                                  {{"z2", z2}, {"z4", z4}, {"u1", u1}, {"gaussian", gaussian}}),
          .seed = static_cast<std::uint64_t>(noise.integer("seed")),
          .hit = static_cast<std::uint64_t>(noise.integer("hit")),
          .dilution = {.time = dilutes("time") ? time : Dilution::Time::none,
                       .interlace = noise.optional_integer("interlace").value_or(0),
                       .spin = dilutes("spin"),
                       .colour = dilutes("colour"),
                       .even_odd = dilutes("even-odd")},
          .slice = noise.optional_integer("slice")};
}

GaugeFixing gauge_fixing_of(const Options& gauge_fixing) {
  using enum GaugeFixing::Gauge;
  GaugeFixing settings{
      .gauge = gauge_fixing.pick<GaugeFixing::Gauge>("gauge", {{"coulomb", coulomb}, {"landau", landau}}),
      .tolerance = gauge_fixing.real("tolerance"),
      .max_iterations = static_cast<int>(gauge_fixing.integer("max_iterations")),
      .slice = gauge_fixing.optional_integer("slice")};
  if (gauge_fixing.has("overrelaxation")) settings.overrelaxation = gauge_fixing.real("overrelaxation");
  return settings;
}

SpinorReadSettings spinor_read_settings(const Options& field_input) {
  return {field_input.optional_integer("first"), field_input.is("checksum", "ignore")};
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
