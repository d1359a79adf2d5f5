#include "operators/registry.hpp"

#include <fmt/ranges.h>

namespace ql {

extern const FermionAction wilson_action, clover_action, doublet_action, brillouin_action, mobius_action,
    staggered_action, asqtad_action, hisq_action, laplacian_action;

std::span<const FermionAction* const> fermion_actions() {
  static constexpr std::array all{&wilson_action,    &clover_action, &doublet_action,
                                  &brillouin_action, &mobius_action, &staggered_action,
                                  &asqtad_action,    &hisq_action,   &laplacian_action};
  return all;
}

const FermionAction& action_named(std::string_view name) {
  const auto found = std::ranges::find(fermion_actions(), name, &FermionAction::name);
  ensure(found != fermion_actions().end(), "every action is in the registry");
  return **found;
}

namespace {

std::vector<std::string_view> names_that(FunctionRef<bool(const FermionAction&)> pass) {
  std::vector<std::string_view> names;
  for (const FermionAction* action : fermion_actions())
    if (pass(*action)) names.push_back(action->name);
  return names;
}

}  // namespace

std::string_view action_names() {
  static const std::string names =
      fmt::format("{}", fmt::join(names_that([](const FermionAction&) { return true; }), "|"));
  return names;
}

std::string actions_that(FunctionRef<bool(const FermionAction&)> pass) {
  const std::vector<std::string_view> names = names_that(pass);
  if (names.size() == 1) return fmt::format("action={}", names.front());
  return fmt::format("the actions {} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::string actions_with(bool Capabilities::* capability) {
  return actions_that([&](const FermionAction& action) { return action.has.*capability; });
}

void refuse_multigrid() {
  fail(Status::unsupported, "method=multigrid is for {}", actions_with(&Capabilities::multigrid));
}

void refuse_force() { fail(Status::unsupported, "forces are for {}", actions_with(&Capabilities::force)); }

void refuse_parity_normal() {
  fail(Status::unsupported, "M^dagger M keeps to one parity only with {}",
       actions_with(&Capabilities::parity_normal));
}

}  // namespace ql
