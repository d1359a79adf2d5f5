#include "api/settings.hpp"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>

#include "base/text.hpp"

namespace ql {
namespace {

/// The enumerator with the place that the option's value has among these names.
template <class Enum>
Enum pick(const Options& options, std::string_view key, std::initializer_list<std::string_view> names) {
  const auto* const found = std::ranges::find(names, options.text(key));
  ensure(found != names.end(), "every choice of an option has a meaning");
  return static_cast<Enum>(found - names.begin());
}

std::optional<int> if_given(const Options& options, std::string_view key) {
  return options.has(key) ? std::optional(static_cast<int>(options.integer(key))) : std::nullopt;
}

void from_environment(const char* variable, FunctionRef<void(std::string_view)> use) {
  const char* const value = std::getenv(variable);
  if (value == nullptr || trimmed(value).empty()) return;
  try {
    use(value);
  } catch (const Error& error) {
    refuse("{}: {}", variable, error.what());
  }
}

/// exp(i pi turns), exactly so at the multiples of one half.
std::complex<double> half_turns(double turns) {
  const double reduced = std::remainder(turns, 2.0);
  if (std::abs(reduced) == 1) return -1;
  if (std::abs(reduced) == 0.5) return {0, 2 * reduced};
  return std::polar(1.0, std::numbers::pi * reduced);
}

}  // namespace

Options lattice_defaults() {
  Options defaults(options::lattice);
  from_environment("QUARKLINE_OPTIONS", [&](std::string_view words) { defaults.parse(words); });
  from_environment("QUARKLINE_BACKEND", [&](std::string_view name) { defaults.set("backend", name); });
  return defaults;
}

LatticeSettings lattice_settings(const Options& lattice, int rank) {
  LatticeSettings settings;
  if (!lattice.is("backend", "auto")) settings.backend = &choose_backend(lattice.text("backend"));
  if (lattice.has("ranks")) settings.ranks = lattice.four_integers("ranks");
  for (int axis = 0; axis < axes; ++axis)
    settings.partition[axis] = lattice.four_integers("partition")[axis] != 0;
  settings.reproducible = lattice.is("reproducible", "on");
  settings.transport = pick<Transport>(lattice, "transport", {"messages", "shared"});
  settings.progress = pick<Progress>(lattice, "progress", {"poll", "thread"});
  settings.placement = {
      .threads = if_given(lattice, "threads"),
      .pin = lattice.is("pin", "on"),
      .memory = pick<MemoryPolicy>(lattice, "numa", {"first-touch", "local", "interleave", "high-bandwidth"})};
  read_tiles(settings.tuning, lattice);
  settings.tuning.sweeps.fill(sweep_tuning(lattice));
  if (lattice.has("tuning")) settings.tuning_file = lattice.text("tuning");
  if (lattice.is("verbose", "on") && rank == 0)
    settings.log = Log([](LogLevel level, const std::string& message) {
      if (level != LogLevel::progress) std::fprintf(stderr, "quarkline: %s\n", message.c_str());
    });
  return settings;
}

Precision precision_of(std::int64_t width) { return *std::ranges::find(all_precisions, width, bits); }

Sites sites_of(std::string_view name) {
  for (const Sites parity : parities)
    if (name == sites_name(parity)) return parity;
  return Sites::all;
}

Reunitarise reunitarise_of(const Options& gauge) {
  return pick<Reunitarise>(gauge, "reunitarise", {"off", "on"});
}

ReadSettings read_settings(const Options& file, const std::optional<Coord>& dims) {
  return {.dims = dims, .ignore_checksum = file.is("checksum", "ignore")};
}

HeatBathSettings heat_bath_settings(const Options& heat_bath) {
  return {.beta = heat_bath.real("beta"),
          .updates = static_cast<int>(heat_bath.integer("updates")),
          .overrelaxation = static_cast<int>(heat_bath.integer("overrelaxation")),
          .seed = static_cast<std::uint64_t>(heat_bath.integer("seed"))};
}

void check_consistent(const Options& dirac) {
  if (dirac.has("mass") && dirac.has("kappa")) refuse("give mass or kappa, not both");
  if (dirac.is("action", "wilson") && dirac.has("csw") && dirac.real("csw") != 0)
    refuse("action=wilson has no clover term: use action=clover with csw={}", dirac.real("csw"));
}

WilsonParameters wilson_parameters(const Options& dirac) {
  check_consistent(dirac);
  if (!dirac.has("mass") && !dirac.has("kappa"))
    refuse("the operator needs mass or kappa, which have no default");
  BoundaryPhases phases;
  for (int axis = 0; axis < axes; ++axis)
    phases[axis] = dirac.four_reals("boundary")[axis] * half_turns(dirac.four_reals("twist")[axis]);
  const double csw = dirac.is("action", "clover") ? dirac.real("csw") : 0;
  return dirac.has("mass") ? WilsonParameters::from_mass(dirac.real("mass"), csw, phases)
                           : WilsonParameters::from_kappa(dirac.real("kappa"), csw, phases);
}

Compression compression_of(const Options& dirac) {
  return pick<Compression>(dirac, "compression", {"auto", "off"});
}

SchurChoice schur_choice(const Options& dirac) {
  return {sites_of(dirac.text("parity")), pick<SchurForm>(dirac, "schur", {"asymmetric", "symmetric"})};
}

SolverSettings solver_settings(const Options& solver, const SchurChoice& schur) {
  SolverSettings settings;
  settings.system = pick<System>(solver, "system", {"full", "normal", "schur", "schur-normal"});
  settings.schur = schur;
  settings.dagger = pick<Dagger>(solver, "dagger", {"off", "on"});
  settings.guess = pick<Guess>(solver, "guess", {"zero", "given"});
  settings.tolerance = solver.real("tolerance");
  settings.absolute_tolerance = solver.real("absolute_tolerance");
  settings.max_iterations = static_cast<int>(solver.integer("max_iterations"));
  if (!solver.is("method", "auto")) settings.method = pick<Method>(solver, "method", {"cg", "bicgstab"});
  if (!solver.is("precision", "auto"))
    settings.precision = pick<Precision>(solver, "precision", {"64", "32", "16"});
  if (settings.method == Method::bicgstab && settings.is_normal())
    refuse("system={} is solved by method=cg, not bicgstab", solver.text("system"));
  return settings;
}

}  // namespace ql
