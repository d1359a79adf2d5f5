// Sums of products of links along paths: staples, loops, clover leaves and the links of a stencil.
#pragma once

#include <vector>

#include "kernels/abi/links.hpp"
#include "lattice/field.hpp"

namespace ql {

constexpr int forward(int axis) { return 2 * axis; }
constexpr int backward(int axis) { return 2 * axis + 1; }

/// The product of links from a site along these directions. A backward step is the adjoint of its link.
struct Path {
  std::vector<int> steps;
  /// Where it begins, relative to the site.
  Coord start{};
  double weight = 1;
};

using PathSum = std::vector<Path>;

/// Sets matrix i at each site of `out` to sums[i] there. If out has fewer components, it gets the first rows.
/// The result is the same to the bit on every back end. Collective.
void sum_paths(FieldSpan out, FieldView links, const std::vector<PathSum>& sums);

/// The same with another kernel, which makes something else of each site's sums.
using PathKernel = void (*)(const abi::PathSum&, Range steps);
void sum_paths(FieldSpan out, FieldView links, const std::vector<PathSum>& sums, PathKernel kernel);

/// The six staples that close a plaquette on U_mu(x): from x + mu back to x.
PathSum staples(int mu);

/// The four plaquettes at a site that begin along mu and turn towards nu.
PathSum clover_leaves(int mu, int nu);

}  // namespace ql
