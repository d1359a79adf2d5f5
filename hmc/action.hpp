// The whole action of a hybrid Monte Carlo, as a function of the links that it evolves.
//
//   those links --field transformation--> the physical ones --stout smearing--> those of the quarks
#pragma once

#include <vector>

#include "gauge/action/gauge_action.hpp"
#include "gauge/smearing/stout_map.hpp"
#include "hmc/monomials/monomial.hpp"

namespace ql {

struct ActionSettings {
  GaugeAction gauge;
  Smearing transformation{}, smearing{};

  /// Of two flavours, and then Hasenbusch's heavier ones. Each is divided by the next, and the last by the
  /// Pauli- Villars operator or by nothing. Empty if there are none.
  std::vector<QuarkParameters> pair{};
  std::optional<QuarkParameters> single{};
  SeaSolves solves{};

  /// The forces of the integrator's levels, from the outermost: that of each term of the pair, that of the
  /// single flavour, and that of the links.
  std::vector<int> pair_levels{};
  int single_level = 0, gauge_level = 0;

  const QuarkParameters* lightest() const {
    return !pair.empty() ? &pair.front() : single ? &*single : nullptr;
  }
};

/// All is collective.
class Action {
 public:
  Action(Lattice& lattice, const ActionSettings& settings);

  FieldView links() const { return links_; }
  /// To write, before any other call.
  FieldSpan changed_links();
  /// Sets the links that the field transformation takes to these.
  void set_physical(FieldView physical);
  FieldView physical();

  /// Draws the pseudofermions, and returns the value.
  double refresh(TrajectoryNoise& noise);
  double value();
  void force(FieldSpan out, int level);
  /// Whether any term is, after `value`.
  bool is_outrun() const;

  /// Null without quarks. Its operator is on the present links.
  Sea* sea();

 private:
  struct LevelledTerm {
    std::unique_ptr<Term> term;
    int level;
  };

  void add_terms(Sea& quarks, const ActionSettings& settings);
  double gauge_value();

  GaugeAction gauge_;
  int gauge_level_;
  Field links_;
  StoutMap transformation_, smearing_;
  /// Absent if it is out of date.
  std::optional<FieldView> physical_;
  std::shared_ptr<GaugeField> smeared_;
  bool smeared_is_current_ = false;
  std::unique_ptr<Sea> sea_;
  std::unique_ptr<QuarkForce> quark_force_;
  std::vector<LevelledTerm> terms_;
};

}  // namespace ql
