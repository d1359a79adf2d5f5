// The weights that the boundaries in time give to a path.
#pragma once

#include "gauge/paths.hpp"

namespace ql {

/// What the boundaries make of a path that belongs to a site on some time slice.
struct Placed {
  double weight = 0;
  /// One bit for each step that runs along slice N.
  unsigned far_steps = 0;
};
Placed placed(const Path& path, const Geometry& geometry, int slice);

/// The weights of these paths summed, and averaged over the sites of the lattice. It is the mean of tr / N of
/// their sum on unit links.
double mean_weight(const PathSum& paths, const Geometry& geometry);

}  // namespace ql
