// The descriptor of a fermion action: its option keys, what it can do, and how its operator is made.
//
// Each action defines one descriptor in its own folder, and operators/registry.cpp lists it. All other code
// asks the descriptor, and never compares the action's name.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "base/options.hpp"
#include "gauge/gauge_field.hpp"
#include "operators/dirac_operator.hpp"

namespace ql {

/// An option that only some actions have.
struct ActionKey {
  OptionSpec spec;
  /// The value at which the option has no effect. Actions without the key accept this value, and no other.
  std::optional<double> neutral{};
};

/// What can be asked of an action. These let bad options be refused before any links are read.
struct Capabilities {
  /// The operator is that of a quark, whose propagator gives hadrons.
  bool quarks = true;
  /// The operator has EvenOddParts, and so Schur systems.
  bool even_odd = false;
  /// The operator has SkewParts, so M^dagger M does not mix the parities.
  bool parity_normal = false;
  /// The operator has WallParts and a fifth dimension, whose extent is the option ls.
  bool walls = false;
  bool multigrid = false;
  bool force = false;
  /// The action is defined with open and Schroedinger-functional boundaries in time.
  bool time_boundaries = false;
  /// The fields have a spin index.
  bool spin = true;
  bool half_precision = true;
  /// The Dslash can rebuild the third row of a link from the other two.
  bool compression = true;
};

/// The options of some typical operators, without ls.
struct ActionExamples {
  /// The operator on which a back end is compared with `scalar`. It should use every term that the kernels
  /// have. It is empty if another action's trial covers the same kernels.
  std::string_view trial{};
  /// The operator for timing kernels on random links. CG should need about a hundred iterations.
  std::string_view benchmark;
  /// The operator for timing a solve as an application makes it, on quenched links at beta = 6.0.
  std::string_view light_quark{};
};

/// Gives an operator the parameters that were parsed from its action's options.
using SetParameters = std::function<void(DiracOperator&)>;

/// The SetParameters of an action whose `make` returns an Operator.
template <class Operator, class Parameters>
SetParameters setter_for(const Parameters& parameters) {
  return [parameters](DiracOperator& dirac) { dynamic_cast<Operator&>(dirac).set_parameters(parameters); };
}

struct FermionAction {
  /// The value of the option `action`.
  std::string_view name;
  std::span<const ActionKey> keys;
  Capabilities has;
  KernelFamily kernels;
  /// The role in which ql_operator_set_links can give it a second gauge field, if there is one.
  std::string_view link_role{};
  /// The option that HMC raises to make Hasenbusch's heavier operators.
  std::string_view hasenbusch_key = "mass";
  /// The action of the twisted doublet that HMC can simulate beside two such flavours. A doublet names itself.
  const FermionAction* doublet = nullptr;
  ActionExamples examples;

  /// Refuses options that contradict one another. Physical parameters may still be missing. May be null.
  void (*check)(const Options&) = nullptr;
  /// Makes the operator. It must not need the physical parameters, which an application may give later.
  std::unique_ptr<DiracOperator> (*make)(const std::shared_ptr<const GaugeField>& links, const Options&);
  /// Parses the physical parameters, and refuses if one is missing.
  SetParameters (*parse)(const Options&);

  bool has_key(std::string_view key) const {
    return std::ranges::any_of(keys, [&](const ActionKey& own) { return own.spec.key == key; });
  }
};

}  // namespace ql
