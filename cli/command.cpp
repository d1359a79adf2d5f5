#include "cli/command.hpp"

namespace ql::cli {

namespace {

constexpr OptionSpec overwrite_specs[] = {
    {"overwrite", OptionType::choice, "off", "Replace files that already exist.", "on|off"},
};

constexpr OptionSpec tadpole_specs[] = {
    {"u0", OptionType::real, "", "The tadpole factor of action=asqtad and of gauge_action=one-loop-symanzik.",
     "", 0.1, 10},
};

}  // namespace

constinit const OptionTable overwrite_flags{"files", overwrite_specs};
constinit const OptionTable tadpole_flags{"tadpole improvement", tadpole_specs};

Options Invocation::options(const OptionTable& table) const {
  Options result = &table == &options::lattice ? lattice_defaults() : Options(table);
  if (gives(table))
    for (const auto& [key, value] : flags.at(&table)) result.set(key, value);
  if (&table == &options::gauge_output || &table == &options::field_output)
    result.set("overwrite", options(overwrite_flags).text("overwrite"));
  if (gives(tadpole_flags) && (&table == &options::dirac() || &table == &options::heat_bath)) {
    const bool for_quarks =
        gives(options::dirac(), "action") &&
        action_of(Options(options::dirac(), "action=" + flags.at(&options::dirac()).at("action")))
            .has_key("u0");
    // If neither has a use for it, the gauge action refuses it.
    if (&table == &options::dirac() ? for_quarks
                                    : !for_quarks || result.is("gauge_action", "one-loop-symanzik"))
      result.set("u0", options(tadpole_flags).real("u0"));
  }
  return result;
}

std::string Invocation::path(const OptionTable& table, const std::string& key) const {
  const Options given = options(table);
  return given.has(key) ? given.text(key) : "";
}

SolverSettings Invocation::solver_settings() const {
  const SolverSettings settings = ql::solver_settings(options(options::solver), options(options::dirac()));
  if (settings.absolute_tolerance > options::loosest_tolerance)
    refuse("absolute_tolerance={} would accept a zero solution: it may be at most {}",
           settings.absolute_tolerance, options::loosest_tolerance);
  return settings;
}

Overwrite Invocation::overwrite() const {
  return options(overwrite_flags).is("overwrite", "on") ? Overwrite::on : Overwrite::off;
}

std::vector<NamedPath> Invocation::inputs(std::vector<NamedPath> own) const {
  own.push_back({"config", config});
  own.push_back({"tuning", path(options::lattice, "tuning")});
  return own;
}

void Invocation::check_files(std::vector<NamedPath> own_inputs, const std::vector<NamedPath>& outputs) const {
  require_distinct(*comm, inputs(std::move(own_inputs)), outputs);
  for (const NamedPath& output : outputs)
    if (!output.path.empty()) require_writable(*comm, output.path, {overwrite()});
}

LatticeSettings Invocation::lattice_settings() const {
  LatticeSettings settings;
  comm->together([&] {
    const Options given = options(options::lattice);
    settings = ql::lattice_settings(given, comm->rank());
    if (given.is("verbose", "off")) settings.log = log;
  });
  return settings;
}

}  // namespace ql::cli
