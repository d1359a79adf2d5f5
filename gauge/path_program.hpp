// Sums of paths in the form that the link kernel takes, with the boundaries in time worked into them.
#pragma once

#include "gauge/paths.hpp"

namespace ql {

/// The weights of these paths summed, and averaged over the sites of the lattice. It is the mean of tr / N of
/// their sum on unit links.
double mean_weight(const PathSum& paths, const Geometry& geometry);

class PathProgram {
 public:
  /// Collective.
  PathProgram(Lattice& lattice, const std::vector<PathSum>& sums);

  /// The offsets at which the paths read links.
  const std::vector<Coord>& offsets() const { return offsets_; }
  /// The kernel's arguments for an output on these sites, without the fields and the stencil table.
  abi::PathSum arguments(Sites sites) const;

 private:
  /// Adds a path with its weight on each time slice. The steps whose bits are set in `far_steps` take the links
  /// of slice N.
  void add(const Path& path, int output, unsigned far_steps, const std::vector<double>& weights);
  void store_tables();

  Lattice& lattice_;
  int outputs_;
  /// The zero offset is always included. It makes the stencil read all sites, which is what a link field holds.
  std::vector<Coord> offsets_{Coord{}};
  std::vector<abi::Path> paths_;
  /// The different lists of weights by time slice.
  std::vector<std::vector<double>> rows_;
  Buffer slice_weights_, far_links_;
};

}  // namespace ql
