#include "api/action_settings.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "operators/brillouin/brillouin_operator.hpp"
#include "options/settings.hpp"

namespace ql {
namespace {

/// A key that only some actions have. The others accept it only with the value at which it does nothing.
struct OwnKey {
  std::string_view key, actions;
  std::optional<double> neutral{};
};

constexpr OwnKey own_keys[] = {
    {"kappa", "wilson|clover|brillouin"},
    {"mu", "wilson|clover|brillouin", 0},
    {"csw", "clover|brillouin", 0},
    {"csw_temporal", "clover|brillouin", 0},
    {"xi0", "wilson|clover", 1},
    {"nu", "wilson|clover", 1},
    {"ls", "mobius"},
    {"m5", "mobius"},
    {"b", "mobius"},
    {"c", "mobius"},
    {"c1", "staggered"},
    {"c3", "staggered"},
    {"phases", "staggered"},
};

WilsonParameters wilson_parameters(const Options& dirac) {
  if (!dirac.has("mass") && !dirac.has("kappa"))
    refuse("the operator needs mass or kappa, which have no default");
  const double csw = dirac.is("action", "clover") || dirac.has("csw") ? dirac.real("csw") : 0;
  // The form with kappa is 2 kappa times that with mass.
  const double hopping = dirac.has("mass") ? 0.5 : dirac.real("kappa");
  return {.diagonal = (dirac.has("mass") ? 4 + dirac.real("mass") : 1) + hopping * diagonal_shift(dirac),
          .hopping = hopping,
          .csw = {csw / dirac.real("xi0"), dirac.has("csw_temporal") ? dirac.real("csw_temporal") : csw},
          .boundary = boundary_of(dirac),
          .twist = 2 * hopping * gamma5_sign(dirac) * dirac.real("mu"),
          .spatial_weight = dirac.real("nu") / dirac.real("xi0")};
}

MobiusParameters mobius_parameters(const Options& dirac) {
  const MobiusParameters parameters{.mass = dirac.real("mass"),
                                    .m5 = dirac.real("m5"),
                                    .b = dirac.real("b"),
                                    .c = dirac.real("c"),
                                    .ls = static_cast<int>(dirac.integer("ls")),
                                    .boundary = boundary_of(dirac),
                                    .gamma5 = gamma5_sign(dirac)};
  if (std::abs(parameters.c) > parameters.b)
    refuse("c={} must lie between -b and b={}", parameters.c, parameters.b);
  return parameters;
}

StaggeredParameters staggered_parameters(const Options& dirac) {
  const double scale = dirac.is("convention", "milc") ? 2 : 1;
  return {.diagonal = scale * dirac.real("mass"),
          .hopping = scale / 2,
          .c1 = dirac.real("c1"),
          .c3 = dirac.has("c3") ? std::optional(dirac.real("c3")) : std::nullopt,
          .boundary = boundary_of(dirac)};
}

}  // namespace

void check_consistent(const Options& dirac) {
  const std::string& action = dirac.text("action");
  if (action == "brillouin" && (dirac.real("xi0") != 1 || dirac.real("nu") != 1))
    refuse("action=brillouin is isotropic: xi0 and nu must be 1");
  if (dirac.has("mass") && dirac.has("kappa")) refuse("give mass or kappa, not both");
  for (const auto& [key, actions, neutral] : own_keys) {
    if (!dirac.given(key) || std::ranges::count(split(actions, "|"), action) > 0 ||
        (neutral && dirac.real(key) == *neutral))
      continue;
    if (action == "wilson" && key.starts_with("csw"))
      refuse("action=wilson has no clover term: use action=clover with {}={}", key, dirac.real(key));
    refuse("action={} has no {}, which belongs to action={}", action, key, actions);
  }
  for (const char* steps : {"stout_steps", "ape_steps"})
    if (dirac.is("phases", "included") && dirac.has(steps) && dirac.integer(steps) > 0)
      refuse("links that hold staggered phases cannot be smeared: drop {} or phases=included", steps);
}

double gamma5_sign(const Options& dirac) {
  const bool time_first = dirac.is("convention", "tmlqcd") || dirac.is("convention", "openqcd");
  return time_first && !dirac.given("gamma5") ? -1 : dirac.real("gamma5");
}

double diagonal_shift(const Options& dirac) {
  return dirac.is("action", "brillouin") ? 2 * (BrillouinOperator::massless_diagonal - 4)
                                         : 6 * (dirac.real("nu") / dirac.real("xi0") - 1);
}

ActionParameters action_parameters(const Options& dirac) {
  check_consistent(dirac);
  if (dirac.is("action", "mobius")) return mobius_parameters(dirac);
  if (dirac.is("action", "staggered")) return staggered_parameters(dirac);
  return wilson_parameters(dirac);
}

BoundaryPhases boundary_of(const Options& dirac) {
  return boundary_phases(dirac.four_reals("boundary"), dirac.four_reals("twist"));
}

StaggeredPhases staggered_phases(const Options& dirac) {
  if (dirac.is("convention", "milc") && !dirac.given("phases")) return StaggeredPhases::milc;
  return dirac.pick<StaggeredPhases>("phases", {{"plain", StaggeredPhases::plain},
                                                {"milc", StaggeredPhases::milc},
                                                {"included", StaggeredPhases::included}});
}

Compression compression_of(const Options& dirac) {
  return dirac.pick<Compression>("compression",
                                 {{"auto", Compression::where_exact}, {"off", Compression::off}});
}

SchurChoice schur_choice(const Options& dirac) {
  return {sites_of(dirac.text("parity")),
          dirac.pick<SchurForm>("schur",
                                {{"asymmetric", SchurForm::asymmetric}, {"symmetric", SchurForm::symmetric}})};
}

}  // namespace ql
