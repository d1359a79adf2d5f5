#include "cli/spectrum_analysis.hpp"

#include <fmt/ranges.h>

#include "cli/averages.hpp"
#include "cli/tables.hpp"

namespace ql::cli {
namespace {

constexpr OptionSpec range_spec(std::string_view key, std::string_view help) {
  return {key, OptionType::integers, "", help, "", 0, max_extent};
}

constexpr OptionSpec analysis_specs[] = {
    range_spec("fit_range",
               "The first and the last t of every plateau, as in 5,9. By default each is found from the data."),
    range_spec("fit_pion", "The same for the pion alone."),
    range_spec("fit_rho", "The same for the rho alone."),
    range_spec("fit_nucleon", "The same for the nucleon alone."),
    range_spec("fit_delta", "The same for the delta alone."),
    range_spec("fit_pcac", "The same for the PCAC mass alone."),
    range_spec("fit_residual", "The same for a domain wall's residual mass alone."),
    {"ca", OptionType::real, "0", "The improvement coefficient of the axial current in the PCAC mass.", "", -10,
     10},
};

/// An object with the lists `mean` and `error`.
Json lists_of(const std::vector<Derived>& quantities) {
  Json lists{{"mean", Json::array()}, {"error", Json::array()}};
  for (const Derived& quantity : quantities) {
    const Estimate found = quantity.estimate();
    lists["mean"].push_back(found.mean);
    lists["error"].push_back(found.error);
  }
  return lists;
}

Json plateau_entries(const Plateau& plateau) {
  Json entries = estimate_entries(plateau.mass.estimate());
  entries.update({{"range", {plateau.range.first, plateau.range.last}},
                  {"chi2", plateau.chi2},
                  {"expected_chi2", plateau.expected_chi2}});
  return entries;
}

/// Writes 0.4213(52) or 1.37(11)e-05, with two digits of the error.
std::string with_error(double mean, double error) {
  if (!std::isnormal(error) || !std::isnormal(mean)) return text_of(mean, 7);
  const auto exponent_of = [](double number) { return static_cast<int>(std::floor(std::log10(number))); };
  int exponent = exponent_of(std::max(std::abs(mean), error));
  if (exponent >= -3 && exponent <= 0) exponent = 0;
  const int decimals = exponent + 1 - exponent_of(error);
  return fmt::format("{:.{}f}({:.0f}){}", mean / std::pow(10, exponent), decimals,
                     error * std::pow(10, decimals - exponent),
                     exponent == 0 ? "" : fmt::format("e{:+03}", exponent));
}

/// Prints a row for each t, with a column for each member of `columns`.
void print_by_time(const char* title, const Json& columns) {
  Json rows = Json::array();
  for (std::size_t t = 0; t < columns["pion"]["mean"].size(); ++t) {
    rows.push_back({{"t", t}});
    for (const auto& column : columns.items())
      rows.back()[column.key()] = with_error(column.value()["mean"][t], column.value()["error"][t]);
  }
  if (rows.empty()) return;
  fmt::print("\n{}\n", title);
  print_table(rows, 0);
}

}  // namespace

constinit const OptionTable analysis_flags{"analysis", analysis_specs};

SpectrumAnalysis::SpectrumAnalysis(const Invocation& invocation, std::vector<std::string> masses)
    : flags_(invocation.options(analysis_flags)), log_(invocation.log), masses_(std::move(masses)) {
  for (const OptionSpec& spec : analysis_specs) {
    if (!flags_.given(spec.key)) continue;
    const bool is_range = spec.key.starts_with("fit_");
    const std::string_view mass = is_range ? spec.key.substr(4) : "pcac";
    if (mass != "range" && std::ranges::count(masses_, mass) == 0)
      refuse("{} does nothing, since these quarks, source and sink give only these masses: {}", spec.key,
             fmt::join(masses_, ", "));
    if (const std::vector<double> ends = is_range ? flags_.list(spec.key) : std::vector<double>(2);
        ends.size() != 2 || ends[0] > ends[1])
      refuse("{}={} must be the first and the last t of the fit, as in 5,9", spec.key,
             flags_.spelling(spec.key));
  }
}

std::optional<TimeRange> SpectrumAnalysis::given_range(const std::string& mass) const {
  const std::string key = flags_.has("fit_" + mass) ? "fit_" + mass : "fit_range";
  if (!flags_.has(key)) return std::nullopt;
  const std::vector<double> ends = flags_.list(key);
  return TimeRange{static_cast<int>(ends[0]), static_cast<int>(ends[1])};
}

void SpectrumAnalysis::require_ranges_within(TimeReach reach) const {
  for (const std::string& mass : masses_)
    if (const std::optional<TimeRange> range = given_range(mass); range && range->last >= reach.last)
      refuse("the fit of the {} mass cannot end at t={}: there are effective masses only below t={}", mass,
             range->last, reach.last);
}

MassCurve SpectrumAnalysis::curve_of(const std::string& mass, const Ensemble& ensemble, TimeReach reach) const {
  if (mass == "pcac")
    return pcac_masses(ensemble.samples("a4_p"), ensemble.samples("pion"), flags_.real("ca"), reach);
  if (mass == "residual") return residual_masses(ensemble.samples("midpoint"), ensemble.samples("pion"), reach);
  if (mass == "nucleon" || mass == "delta") return baryon_masses(ensemble.samples(mass), reach);
  return meson_masses(ensemble.samples(mass), reach);
}

Json SpectrumAnalysis::analyse(const Ensemble& ensemble, TimeReach reach) const {
  Json result;
  for (const auto& member : ensemble.configurations[0].items())
    if (member.value().is_array())
      result["correlators"][member.key()] = lists_of(means_of(ensemble.samples(member.key())));
  std::vector<NamedEstimate> fitted;
  std::vector<std::string> without_plateau;
  for (const std::string& mass : masses_) {
    const MassCurve curve = curve_of(mass, ensemble, reach);
    result["effective_masses"][mass] = lists_of(curve.masses);
    const std::optional<TimeRange> range = given_range(mass);
    const std::optional<Plateau> plateau = range ? fit_plateau(curve, *range) : find_plateau(curve);
    result["masses"][mass] = plateau ? plateau_entries(*plateau) : Json();
    if (plateau)
      fitted.push_back({mass, plateau->mass.estimate()});
    else if (range)
      log_(LogLevel::warning,
           "the {} mass is not fitted, since an effective mass from t={} to {} has no value or no error", mass,
           range->first, range->last);
    else
      without_plateau.push_back(mass);
  }
  if (!without_plateau.empty())
    log_(LogLevel::warning, "no plateau is found for {}{}; --fit-range gives a range",
         fmt::join(without_plateau, ", "),
         std::ssize(ensemble.chain) < least_for_automatic_range
             ? fmt::format(", since that takes at least {} configurations", least_for_automatic_range)
             : "");
  warn_of_lower_bounds(log_, ensemble, fitted);
  return result;
}

void print_analysis(const Json& result) {
  print_by_time("Correlators", result["correlators"]);
  print_by_time("Effective masses", result["effective_masses"]);
  Json rows = Json::array();
  for (const auto& member : result["masses"].items())
    if (const Json& fit = member.value(); !fit.is_null())
      rows.push_back({{"fit", member.key()},
                      {"mass", with_error(fit["mean"], fit["error"])},
                      {"from_t", fit["range"][0]},
                      {"to_t", fit["range"][1]},
                      {"chi2", fit["chi2"]},
                      {"expected_chi2", fit["expected_chi2"]},
                      {"tau", fit["tau"]}});
  if (rows.empty()) return;
  fmt::print("\nPlateaus\n");
  print_table(rows, 3);
}

}  // namespace ql::cli
