// Sums of products of links along paths: staples, loops, clover leaves and the links of a stencil.
#pragma once

#include <vector>

#include "kernels/abi/links.hpp"
#include "lattice/field/field.hpp"

namespace ql {

constexpr int forward(int axis) { return 2 * axis; }
constexpr int backward(int axis) { return 2 * axis + 1; }

/// A step that stays at its site, and takes a matrix that follows the links there. As with a direction, ^ 1
/// gives the adjoint.
constexpr int site_matrix(int which) { return 2 * (axes + which); }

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

/// Adds the traceless anti-Hermitian part of sums[i] to matrix i. Collective.
void add_antihermitian(FieldSpan out, FieldView links, const std::vector<PathSum>& sums);

PathSum scaled(PathSum sum, double factor);

/// For each direction, the closed paths turned so that they begin with such a link, in every way that they can.
std::vector<PathSum> loops_by_link(const PathSum& loops);

/// Adds the force of the sum over sites of Re tr of these closed paths, at fixed site matrices. Collective.
/// Loops with a site's matrix count only where that lies on the sites `with_matrix`.
void add_loop_force(FieldSpan force, FieldView links, const PathSum& loops, Sites with_matrix = Sites::all);

/// One loop for each site: in the 6 planes, and with the long side along either axis of each.
PathSum plaquette_loops();
PathSum rectangle_loops();

/// The six staples that close a plaquette on U_mu(x): from x + mu back to x.
PathSum staples(int mu);

/// The four plaquettes at a site that begin along mu and turn towards nu.
PathSum clover_leaves(int mu, int nu);

}  // namespace ql
