// The whole action of a hybrid Monte Carlo, as a function of the links that it evolves.
//
//   evolved links --field transformation--> physical links --stout smearing--> the quarks' links
#pragma once

#include <vector>

#include "gauge/action/gauge_action.hpp"
#include "gauge/smearing/stout_map.hpp"
#include "hmc/monomials/monomial.hpp"

namespace ql {

struct MonomialSettings {
  MonomialFactory make;
  /// The level of the nested integrator on which its force acts. Level 0 is the outermost.
  int level = 0;
};

struct ActionSettings {
  GaugeAction gauge;
  Smearing transformation{}, smearing{};
  std::vector<MonomialSettings> monomials{};
  /// The level of the gauge force and of the transformation's Jacobian.
  int gauge_level = 0;
};

/// Everything here is collective.
class Action {
 public:
  Action(Lattice& lattice, const ActionSettings& settings);

  MatrixView links() const { return links_; }
  /// Returns the links for writing. The caller must finish writing before it makes any other call.
  MatrixSpan changed_links();
  /// Sets the evolved links to those that the field transformation maps to `physical`.
  void set_physical(MatrixView physical);
  MatrixView physical();

  /// Draws the pseudofermions, and returns the value of the action.
  double refresh(TrajectoryNoise& noise);
  double value();
  void force(MatrixSpan out, int level);
  /// Adds `factor` times that force to the momenta, and may overwrite `work`.
  void add_force(MatrixSpan momenta, int level, double factor, MatrixSpan work);
  /// Whether `value` has found any monomial outside the range of its rational approximation.
  bool is_outrun() const;

  /// The sea with the present links, or null without quarks.
  Sea* sea();

 private:
  struct LevelledMonomial {
    std::unique_ptr<Monomial> monomial;
    int level;
  };

  bool has_quarks(int level) const;
  double gauge_value();

  GaugeAction gauge_;
  int gauge_level_;
  MatrixField links_;
  StoutMap transformation_, smearing_;
  /// The transformed links, unless they are out of date.
  std::optional<MatrixView> physical_;
  std::shared_ptr<GaugeField> smeared_;
  bool smeared_is_current_ = false;
  std::unique_ptr<Sea> sea_;
  std::unique_ptr<QuarkForce> quark_force_;
  std::vector<LevelledMonomial> monomials_;
  Workspace workspace_;
};

}  // namespace ql
