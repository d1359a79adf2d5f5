// The flags that describe a propagator: its quarks, its source and its solver.
#pragma once

#include "cli/source_flags.hpp"

namespace ql::cli {

class PropagatorFlags {
 public:
  /// Refuses bad flags. It needs no links, so it can do that before any are read or made.
  explicit PropagatorFlags(const Invocation& invocation);

  const Options& dirac() const { return quarks_.options(); }
  const FermionAction& action() const { return quarks_.action(); }
  const SolverSettings& solver() const { return solver_; }
  /// Unless the flags give its position, the source lies on the first slice that has quarks.
  SourceSettings source_on(const Lattice& lattice) const;

 private:
  Quarks quarks_;
  SourceSettings source_;
  bool has_position_;
  SolverSettings solver_;
};

}  // namespace ql::cli
