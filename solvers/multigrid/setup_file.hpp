// The file of a multigrid set-up, which docs/multigrid.md describes. It holds the vectors in global order, so
// any ranks, back end and blocks can use it. All functions are collective.
#pragma once

#include <string>

#include "io/draft_file.hpp"
#include "solvers/eigen/vector_set.hpp"

namespace ql {

/// The matrix and the links for which a set of vectors was made. `links` is their checksum.
struct SetupOrigin {
  /// A short name of the matrix, with no blanks.
  std::string matrix;
  std::int64_t links;
};

/// Writes the file as safely as any other: an existing file stays intact until the new one is complete.
void write_setup(const std::string& path, Overwrite overwrite, const SetupOrigin& origin,
                 const VectorSet& vectors);

/// The name of the matrix that a file is for.
std::string stored_matrix(const std::string& path, Communicator& comm);

/// Fails with Status::mismatch for another lattice, shape or origin.
VectorSet read_setup(const std::string& path, const SetupOrigin& origin, Lattice& lattice,
                     const FieldShape& shape);

}  // namespace ql
