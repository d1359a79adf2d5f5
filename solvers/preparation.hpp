// What a solver keeps from one solve to the next: a multigrid set-up, or low modes.
#pragma once

#include <memory>
#include <string>

#include "solvers/multigrid/multigrid.hpp"
#include "solvers/system.hpp"

namespace ql {

class Deflation;

/// Everything here is collective.
class Preparation {
 public:
  Preparation();
  Preparation(Preparation&&) noexcept;
  ~Preparation();

  enum class Modes { now, only_if_at_hand };
  /// Builds or updates the multigrid set-up or the low modes that the settings need. Returns the settings with
  /// `low_modes` filled in.
  SolverSettings prepare(DiracOperator& dirac, SolverSettings settings, Modes modes = Modes::now);
  /// Frees a multigrid set-up.
  void forget_multigrid() { multigrid_.forget(); }
  /// What `prepare` would have to do for method=multigrid.
  Multigrid::Work multigrid_work(DiracOperator& dirac, const SolverSettings& settings);
  bool has_multigrid() const { return multigrid_.exists(); }
  /// Whether multigrid solves this system as two, one with A^dagger and one with A.
  bool takes_two_solves(const Posed& system, const SolverSettings& settings) const;
  bool has_modes() const { return deflation_ != nullptr; }
  /// The solver records here whether BiCGStab is faster than CG deflated with the present modes. New modes
  /// clear the record.
  std::optional<bool>& bicgstab_wins() { return bicgstab_wins_; }

  /// These two read and write the set-up of method=multigrid.
  void read_setup(const std::string& path, DiracOperator& dirac, const SolverSettings& settings);
  void write_setup(const std::string& path, Overwrite overwrite, DiracOperator& dirac,
                   const SolverSettings& settings);

  /// The shape of one of the vectors that `deflate` takes.
  static FieldShape mode_shape(DiracOperator& dirac, const SolverSettings& settings);
  /// Makes later solves start from the best combination of these vectors. An empty set ends that.
  void deflate(VectorSet vectors, DiracOperator& dirac, const SolverSettings& settings);

  // The functions below are for a solve that has been prepared.
  const MultigridSettings& multigrid_settings() const { return multigrid_.settings(); }
  std::unique_ptr<Preconditioner> cycle(const Problem& problem, Precision precision, Workspace& workspace) {
    return multigrid_.cycle({problem.matrix, multigrid_.is_for_normal_matrix(), workspace}, precision);
  }
  void improve(const Problem& problem, Workspace& workspace) const;

 private:
  /// The matrix that multigrid preconditions. `is_stored_normal` says that a file has a set-up for a normal
  /// matrix.
  FineMatrix multigrid_matrix(DiracOperator& dirac, const SolverSettings& settings, Workspace& workspace,
                              bool is_stored_normal = false) const;

  Multigrid multigrid_;
  std::unique_ptr<Deflation> deflation_;
  LowModes low_modes_ = LowModes::none;
  std::optional<bool> bicgstab_wins_;
};

}  // namespace ql
