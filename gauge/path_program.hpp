// Sums of paths with all that the link kernel needs to compute them: their operations, weights and stencil.
#pragma once

#include "gauge/path_factoring.hpp"
#include "lattice/stencil/stencil.hpp"

namespace ql {

/// Everything here is collective.
class PathProgram {
 public:
  /// The program for these sums on these sites. The lattice keeps its latest programs, because a simulation
  /// uses the same few at every step.
  static const PathProgram& of(Lattice& lattice, const std::vector<PathSum>& sums, Sites sites,
                               const Shortcuts& shortcuts);

  void run(FieldSpan out, MatrixView links, PathKernel kernel, const Blend& blend = {},
           const VectorFilter& filter = {}) const;

 private:
  PathProgram(Lattice& lattice, const std::vector<PathSum>& sums, Sites sites, const Shortcuts& shortcuts);
  void store_tables();

  Lattice& lattice_;
  std::vector<PathSum> sums_;
  Sites sites_;
  Shortcuts shortcuts_;
  FactoredPaths factored_;
  Buffer operations_, slice_weights_, far_links_;
  Stencil* stencil_ = nullptr;
  PhasedPermutations permutations_;
};

}  // namespace ql
