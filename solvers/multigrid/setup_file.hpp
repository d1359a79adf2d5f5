// The file of a multigrid set-up, which docs/multigrid.md describes. It holds the vectors in global order, so
// any ranks, back end and blocks can use it. Both functions are collective.
#pragma once

#include <string>

#include "io/draft_file.hpp"
#include "solvers/eigen/vector_set.hpp"

namespace ql {

/// What vectors belong to.
struct SetupOrigin {
  /// In a few words, with no blanks.
  std::string matrix;
  std::int64_t links;
};

/// As safely as any file: an old one stays whole until the new one is.
void write_setup(const std::string& path, Overwrite overwrite, const SetupOrigin& origin,
                 const VectorSet& vectors);

/// Fails with Status::mismatch for another lattice, shape or origin.
VectorSet read_setup(const std::string& path, const SetupOrigin& origin, Lattice& lattice,
                     const FieldShape& shape);

}  // namespace ql
