// The options of an operator: the keys that all actions share, and the table that adds each action's own.
#pragma once

#include "lattice/geometry/phases.hpp"
#include "operators/fermion_action.hpp"
#include "operators/stencil_links.hpp"

namespace ql {

/// The applications whose conventions and array layouts have names.
constexpr std::string_view application_names = "plain|milc|chroma|tmlqcd|openqcd|cps|bqcd|doi|duerr";

namespace options {
const OptionTable& dirac();
}

/// Refuses if the options name no action.
const FermionAction& action_of(const Options& dirac);
/// Refuses options that contradict one another or belong to another action. Physical parameters may be missing.
void check_consistent(const Options& dirac);

/// Makes the action's operator, whose parameters are still to be set. Refuses a lattice whose boundary in time
/// the action lacks.
std::unique_ptr<DiracOperator> make_operator(const std::shared_ptr<const GaugeField>& links,
                                             const Options& dirac);

/// The sign of the application's gamma5 relative to gx gy gz gt.
double gamma5_sign(const Options& dirac);
BoundaryPhases boundary_of(const Options& dirac);
Compression compression_of(const Options& dirac);
SchurChoice schur_choice(const Options& dirac);
/// The parity with this name, or else all sites.
Sites sites_of(std::string_view name);

/// The options of one of an action's examples, with `ls` added if it is a domain-wall action.
std::string example_words(const FermionAction& action, std::string_view example, int ls);

/// An action with a value for each of its parameters.
class Quarks {
 public:
  /// Refuses options that are inconsistent or incomplete.
  explicit Quarks(Options dirac);

  const FermionAction& action() const { return action_of(options_); }
  const Options& options() const { return options_; }
  /// The same quarks with one number changed.
  Quarks with(std::string_view key, double value) const;

  /// Gives these parameters to an operator, which must have been made by this action.
  void configure(DiracOperator& dirac) const { set_parameters_(dirac); }
  /// A new operator with these parameters. The links are used as they are, without smearing. Collective.
  std::unique_ptr<DiracOperator> operator_on(const std::shared_ptr<const GaugeField>& links) const;

 private:
  Options options_;
  SetParameters set_parameters_;
};

}  // namespace ql
