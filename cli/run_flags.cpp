#include "cli/run_flags.hpp"

namespace ql::cli {
namespace {

using enum OptionType;

constexpr OptionSpec run_specs[] = {
    {"algorithm", choice, "",
     "By default heatbath, or hmc with quarks. fthmc is HMC with a field transformation.",
     "heatbath|hmc|fthmc"},
    {"start", choice, "unit", "The first links.", "unit|random"},
    {"gauge", path, "", "A gauge file to start from instead. Updates are numbered on from its number."},
    {"out", path, "", "A file for the last links."},
    {"save_every", integer, "",
     "Also write the links whose number is a multiple of this, with that number in the name.", "", 1, 1e9},
    {"log", path, "", "A CSV file that gets a line for each update."},
    {"checkpoint", path, "", "A file to keep the run's state in, and to go on from if it is there."},
    {"checkpoint_every", integer, "1", "The updates between checkpoints.", "", 1, 1e9},
};

}  // namespace

constinit const OptionTable run_flags{"run", run_specs};

RunSettings run_settings(const Invocation& invocation) {
  const Options run = invocation.options(run_flags).with_defaults(
      invocation.gives(options::dirac()) ? "algorithm=hmc" : "algorithm=heatbath");
  const auto path_of = [&](const char* key) { return invocation.path(run_flags, key); };
  if (run.has("gauge") && run.given("start")) refuse("give gauge or start, not both");
  if (!run.has("checkpoint")) refuse_unused(run, {"checkpoint_every"}, "checkpoint");
  if (!run.has("out")) {
    refuse_unused(run, {"save_every"}, "out");
    if (invocation.gives(options::gauge_output)) refuse("the flags that begin with --out- need --out FILE");
  } else {
    require_three_colours();
  }
  const HeatBathSettings updates = heat_bath_settings(invocation.options(options::heat_bath));
  const ChainOptions chain{.algorithm = run.text("algorithm"),
                           .starts_from_file = run.has("gauge"),
                           .updates = invocation.options(options::heat_bath),
                           .trajectory = invocation.options(options::trajectory),
                           .dirac = invocation.options(options::dirac()),
                           .sea_quarks = invocation.options(options::sea_quarks),
                           .transformation = invocation.options(options::transformation),
                           .measurement = invocation.options(options::measurement)};
  return {.chain = chain_settings(chain),
          .identity = identity_of(chain),
          .updates = updates.updates,
          .files = {.checkpoint = path_of("checkpoint"),
                    .checkpoint_every = static_cast<int>(run.integer("checkpoint_every")),
                    .log = path_of("log"),
                    .out = path_of("out"),
                    .save_every = run.has("save_every") ? static_cast<int>(run.integer("save_every")) : 0,
                    .write = write_settings(invocation.options(options::gauge_output), path_of("out")),
                    .inputs = invocation.inputs({{"gauge", path_of("gauge")}}),
                    .continues_series = number_in_series(path_of("gauge"), path_of("out")).has_value()},
          .seed = updates.seed,
          .start_given = run.has("gauge") || run.given("start"),
          .thermalise_given = invocation.gives(options::trajectory, "thermalise")};
}

}  // namespace ql::cli
