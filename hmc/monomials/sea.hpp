// What the monomials of an action share: the quarks' links with all that is derived from them, and the
// solver, with its workspace and its multigrid set-up.
#pragma once

#include <map>
#include <memory>

#include "operators/operator_options.hpp"
#include "solvers/solver.hpp"

namespace ql {

/// Everything here is collective.
class Sea {
 public:
  explicit Sea(std::shared_ptr<const GaugeField> links)
      : links_(std::move(links)), solver_(links_->lattice()) {}

  /// The operator of these quarks, which lives as long as the sea and keeps its parameters. Equal quarks get
  /// the same operator. Operators of one action share their packed links and their clover field.
  DiracOperator& operator_for(const Quarks& quarks);

  /// Drops any multigrid set-up, so that a trajectory does not depend on the ones before it. The quarks' forces
  /// will be needed on at least so many gauge fields.
  void begin_trajectory(int gauge_fields) {
    solver_.forget_multigrid();
    gauge_fields_ = gauge_fields;
  }
  int gauge_fields() const { return gauge_fields_; }

  Solver& solver() { return solver_; }
  Workspace::Loan borrow(const FieldShape& shape) { return solver_.workspace().borrow(shape); }

  struct Spent {
    std::int64_t iterations = 0;
    double seconds = 0;
  };
  /// Adds a solve to the count. Fails if it has missed its tolerance.
  void account(const SolveReport& report);
  /// What solves have cost since the last call.
  Spent take_spent() { return std::exchange(spent_, {}); }

 private:
  std::shared_ptr<const GaugeField> links_;
  /// The operators, indexed by action and then by the canonical spelling of their options.
  std::map<const FermionAction*, std::map<std::string, std::unique_ptr<DiracOperator>>> operators_;
  Solver solver_;
  Spent spent_;
  int gauge_fields_ = 1;
};

}  // namespace ql
