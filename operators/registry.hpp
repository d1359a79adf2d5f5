// The list of fermion actions.
#pragma once

#include <string>

#include "operators/fermion_action.hpp"

namespace ql {

/// All actions, in the order in which the manual lists them.
std::span<const FermionAction* const> fermion_actions();
/// The name must be that of a listed action.
const FermionAction& action_named(std::string_view name);
/// The names of all actions, as the choices of an option: "wilson|clover|...".
std::string_view action_names();

/// The actions that pass a test, for an error message: "action=mobius", or "the actions wilson and clover".
std::string actions_that(FunctionRef<bool(const FermionAction&)> pass);
std::string actions_with(bool Capabilities::* capability);

}  // namespace ql
