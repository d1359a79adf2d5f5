#include "options/settings.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/text.hpp"
#include "checks/backend_check.hpp"

namespace ql {
namespace {

std::optional<int> if_given(const Options& options, std::string_view key) {
  return options.has(key) ? std::optional(static_cast<int>(options.integer(key))) : std::nullopt;
}

std::optional<std::string> text_if_given(const Options& options, std::string_view key) {
  return options.has(key) ? std::optional(options.text(key)) : std::nullopt;
}

std::optional<double> real_if_given(const Options& options, std::string_view key) {
  return options.has(key) ? std::optional(options.real(key)) : std::nullopt;
}

template <class Method>
std::optional<Method> unless_auto(const Options& options, std::string_view key,
                                  std::span<const std::string_view> names) {
  return options.is(key, "auto") ? std::nullopt
                                 : std::optional(static_cast<Method>(options.place_among(key, names)));
}

MultigridChoices multigrid_choices(const Options& solver) {
  for (const OptionSpec& spec : options::solver.specs)
    if (spec.key.starts_with("mg_") && solver.given(spec.key) && !solver.is("method", "multigrid"))
      refuse("{} does nothing without method=multigrid", spec.key);
  const bool has_sap = solver.is("method", "sap") || solver.is("mg_smoother", "sap");
  for (const char* key : {"sap_block", "sap_cycles", "sap_sweeps"})
    if (solver.given(key) && !has_sap) refuse("{} does nothing without method=sap or mg_smoother=sap", key);
  if (has_sap && solver.given("mg_steps"))
    refuse("mg_smoother=sap takes sap_cycles and sap_sweeps, not mg_steps");
  return {.block = solver.has("mg_block") ? std::optional(solver.four_integers("mg_block")) : std::nullopt,
          .vectors = if_given(solver, "mg_vectors"),
          .rounds = if_given(solver, "mg_rounds"),
          .steps = if_given(solver, "mg_steps"),
          .coarse_modes = if_given(solver, "mg_coarse_modes"),
          .levels = if_given(solver, "mg_levels"),
          .edge = real_if_given(solver, "mg_edge"),
          .coarse_tolerance = real_if_given(solver, "mg_coarse_tolerance"),
          .setup = unless_auto<SetupMethod>(solver, "mg_setup", setup_names),
          .smoother = unless_auto<SmootherMethod>(solver, "mg_smoother", smoother_names),
          .coarse = unless_auto<CoarseMethod>(solver, "mg_coarse", coarse_names),
          .outer = unless_auto<OuterMethod>(solver, "mg_outer", outer_names),
          .sap = {solver.four_integers("sap_block"),
                  if_given(solver, "sap_cycles").value_or(solver.is("method", "sap") ? 8 : 3),
                  static_cast<int>(solver.integer("sap_sweeps"))}};
}

std::string extension_of(const std::string& path) { return lowered(path.substr(path.rfind('.') + 1)); }

/// Returns the chosen format. With format=auto, this is the format that the path's extension names, or else
/// `usual`.
template <class Format>
Format format_of(const Options& output, const std::string& path,
                 std::initializer_list<std::pair<std::string_view, Format>> formats, Format usual) {
  if (!output.is("format", "auto")) return output.pick<Format>("format", formats);
  for (const auto& [name, format] : formats)
    if (name == extension_of(path)) return format;
  return usual;
}

Overwrite overwrite_of(const Options& output) {
  return output.pick<Overwrite>(
      "overwrite", {{"off", Overwrite::off}, {"auto", Overwrite::same_kind}, {"on", Overwrite::on}});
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

}  // namespace

Options lattice_defaults() {
  Options defaults(options::lattice);
  from_environment("QUARKLINE_OPTIONS", [&](std::string_view words) { defaults.parse(words); });
  from_environment("QUARKLINE_BACKEND", [&](std::string_view name) { defaults.set("backend", name); });
  return defaults;
}

LatticeSettings lattice_settings(const Options& lattice, int rank) {
  LatticeSettings settings;
  settings.time_boundary = TimeBoundary::from(lattice);
  if (!lattice.is("backend", "auto")) settings.backend = &choose_backend(lattice.text("backend"));
  settings.vet = check_once;
  if (lattice.has("ranks")) settings.ranks = lattice.four_integers("ranks");
  for (int axis = 0; axis < axes; ++axis)
    settings.partition[axis] = lattice.four_integers("partition")[axis] != 0;
  settings.reproducible = lattice.is("reproducible", "on");
  settings.transport =
      lattice.pick<Transport>("transport", {{"messages", Transport::messages}, {"shared", Transport::shared}});
  settings.progress =
      lattice.pick<Progress>("progress", {{"poll", Progress::poll}, {"thread", Progress::thread}});
  settings.placement = {
      .threads = if_given(lattice, "threads"),
      .pin = lattice.is("pin", "on"),
      .memory = lattice.pick<MemoryPolicy>("numa", {{"first-touch", MemoryPolicy::first_touch},
                                                    {"local", MemoryPolicy::local},
                                                    {"interleave", MemoryPolicy::interleave},
                                                    {"high-bandwidth", MemoryPolicy::high_bandwidth}})};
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

NamedBasis basis_of(const Options& layout) {
  return static_cast<NamedBasis>(layout.place_among("basis", basis_names));
}

Projector projector_of(const Options& layout) {
  return layout.pick<Projector>("projector", {{"minus", Projector::minus}, {"plus", Projector::plus}});
}

Reunitarise reunitarise_of(const Options& gauge) {
  return gauge.pick<Reunitarise>("reunitarise", {{"off", Reunitarise::off}, {"on", Reunitarise::on}});
}

ReadSettings read_settings(const Options& file, const std::optional<Coord>& dims) {
  return {.dims = dims,
          .ignore_checksum = file.is("checksum", "ignore"),
          .read_as = file.pick<ReadAs>(
              "read_as",
              {{"auto", ReadAs::automatic}, {"openqcd", ReadAs::openqcd}, {"ddalphaamg", ReadAs::ddalphaamg}}),
          .unitarity = file.is("unitarity", "ignore") ? Unitarity::ignore : Unitarity::verify};
}

WriteSettings write_settings(const Options& gauge_output, const std::string& path) {
  if (const std::string extension = extension_of(path);
      gauge_output.is("format", "auto") && (extension == "ddalphaamg" || extension == "npy"))
    refuse("links cannot be written as {}: the formats are ildg, nersc, milc and openqcd", extension);
  WriteSettings settings{.format = format_of<GaugeFormat>(gauge_output, path,
                                                          {{"ildg", GaugeFormat::ildg},
                                                           {"nersc", GaugeFormat::nersc},
                                                           {"milc", GaugeFormat::milc},
                                                           {"openqcd", GaugeFormat::openqcd}},
                                                          GaugeFormat::ildg),
                         .bits = if_given(gauge_output, "precision"),
                         .rows = static_cast<int>(gauge_output.integer("rows")),
                         .provenance = {.label = text_if_given(gauge_output, "label"),
                                        .lfn = text_if_given(gauge_output, "lfn"),
                                        .sequence = if_given(gauge_output, "sequence")},
                         .overwrite = overwrite_of(gauge_output)};
  check_writable(settings);
  return settings;
}

SpinorFileSettings spinor_file_settings(const Options& field_output, const std::string& path) {
  const auto format = format_of<SpinorFormat>(
      field_output, path, {{"scidac", SpinorFormat::scidac}, {"npy", SpinorFormat::npy}}, SpinorFormat::scidac);
  if (format == SpinorFormat::npy && field_output.has("label")) refuse("the npy format has no label");
  return {.format = format,
          .bits = static_cast<int>(field_output.integer("precision")),
          .label = text_if_given(field_output, "label"),
          .overwrite = overwrite_of(field_output)};
}

HeatBathSettings heat_bath_settings(const Options& heat_bath) {
  return {.action = gauge_action_of(heat_bath),
          .updates = static_cast<int>(heat_bath.integer("updates")),
          .overrelaxation = static_cast<int>(heat_bath.integer("overrelaxation")),
          .seed = static_cast<std::uint64_t>(heat_bath.integer("seed"))};
}

SolverSettings solver_settings(const Options& solver, const Options& dirac) {
  const FermionAction& action = action_of(dirac);
  SolverSettings settings;
  settings.system = solver.pick<System>("system", {{"full", System::full},
                                                   {"normal", System::normal},
                                                   {"schur", System::schur},
                                                   {"schur-normal", System::schur_normal},
                                                   {"parity-normal", System::parity_normal},
                                                   {"physical", System::physical}});
  settings.schur = schur_choice(dirac);
  settings.dagger = solver.pick<Dagger>("dagger", {{"off", Dagger::no}, {"on", Dagger::yes}});
  settings.guess = solver.pick<Guess>("guess", {{"zero", Guess::zero}, {"given", Guess::given}});
  settings.tolerance = solver.real("tolerance");
  settings.stop = solver.pick<Stop>(
      "stop",
      {{"norm", Stop::norm}, {"slices", Stop::slices}, {"sites", Stop::sites}, {"largest", Stop::largest}});
  settings.site_tolerance = real_if_given(solver, "site_tolerance");
  if (settings.site_tolerance && settings.stop != Stop::sites)
    refuse("site_tolerance does nothing without stop=sites");
  settings.absolute_tolerance = solver.real("absolute_tolerance");
  settings.max_iterations = static_cast<int>(solver.integer("max_iterations"));
  if (!solver.is("method", "auto"))
    settings.method = solver.pick<Method>("method", {{"cg", Method::cg},
                                                     {"bicgstab", Method::bicgstab},
                                                     {"block-cg", Method::block_cg},
                                                     {"multigrid", Method::multigrid},
                                                     {"sap", Method::sap}});
  if (!solver.is("precision", "auto"))
    settings.precision = solver.pick<Precision>(
        "precision", {{"64", Precision::f64}, {"32", Precision::f32}, {"16", Precision::i16}});
  if (!solver.is("ssor", "auto")) settings.ssor = solver.is("ssor", "on");
  if (settings.method == Method::bicgstab && settings.is_normal())
    refuse("system={} is solved by method=cg, not bicgstab", solver.text("system"));
  settings.batch = if_given(solver, "batch");
  if (settings.method == Method::block_cg && settings.precision == Precision::i16)
    refuse("method=block-cg iterates in 64 or 32 bits: 16 cannot keep its directions orthogonal");
  settings.multigrid = multigrid_choices(solver);
  if ((settings.method == Method::block_cg || settings.method == Method::multigrid) && settings.batch &&
      *settings.batch > abi::max_mixed)
    refuse("batch is {}, but method={} takes at most {} sources at once", *settings.batch,
           solver.text("method"), abi::max_mixed);
  if (settings.method == Method::multigrid && !action.has.multigrid) refuse_multigrid();
  if ((settings.method == Method::multigrid || settings.method == Method::sap) &&
      settings.precision == Precision::f64)
    refuse("method={} smooths in 32 or 16 bits; its result has 64 all the same", solver.text("method"));
  settings.deflate = static_cast<int>(solver.integer("deflate"));
  if (settings.deflate > 0) require_deflatable(settings);
  if (settings.system == System::parity_normal && !action.has.parity_normal) refuse_parity_normal();
  if (settings.system == System::physical && (settings.guess == Guess::given || settings.dagger == Dagger::yes))
    refuse("system=physical takes neither a guess nor a dagger");
  if (settings.sites() != Sites::all && !action.has.even_odd) refuse_even_odd();
  if (settings.precision == Precision::i16 && !action.has.half_precision)
    fail(Status::unsupported, "action={} works in 64 or 32 bits", action.name);
  return settings;
}

}  // namespace ql
