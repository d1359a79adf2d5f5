// Sums of products of links along paths: staples, loops, clover leaves and the links of a stencil.
#pragma once

#include <algorithm>
#include <vector>

#include "gauge/matrix_field.hpp"
#include "kernels/abi/links.hpp"

namespace ql {

constexpr int forward(int axis) { return 2 * axis; }
constexpr int backward(int axis) { return 2 * axis + 1; }

/// A step that stays at its site and multiplies by matrix `which` of those stored after the site's four links.
/// As with a direction, step ^ 1 gives the adjoint.
constexpr int site_matrix(int which) { return 2 * (axes + which); }

/// Further factors of a path's weight, on a lattice that has boundaries in time. Which of them counts depends
/// only on the sites that the path visits, so a loop keeps its weight when it is rotated or reversed.
struct EndFactors {
  /// For a path that touches slice 0, one that touches the far boundary, and one that touches neither.
  double start = 1, end = 1, inside = 1;

  bool operator==(const EndFactors&) const = default;
};

/// The product of links from a site along these directions. A backward step is the adjoint of its link.
///
/// A path that goes beyond a boundary in time is zero. One that runs along a Schroedinger-functional boundary
/// on slice N takes the links of that boundary.
struct Path {
  std::vector<int> steps;
  /// Where the path begins, relative to the site.
  Coord start{};
  double weight = 1;
  EndFactors ends{};
  /// Whether the path ignores any boundary, and takes the stored links as if time were periodic.
  bool wraps = false;
  /// If the site matrices lead to another site, as long links do, this is the offset of that site.
  Coord span{};

  bool operator==(const Path&) const = default;
  bool is_spatial() const {
    return std::ranges::none_of(steps, [](int step) { return step / 2 == time_axis; });
  }
};

using PathSum = std::vector<Path>;

/// What a caller knows about a field of links, by which its paths can be computed with less arithmetic.
struct Shortcuts {
  /// Whether the links are in SU(N), to the rounding of 64 bits.
  bool has_unitary_links = false;
  /// Two steps whose product from each site is stored there.
  struct Pair {
    int first, second;
    bool operator==(const Pair&) const = default;
  };
  /// Site matrix i holds the product of pairs[i], and takes the place of those steps and of their reverse.
  std::vector<Pair> pairs{};

  bool operator==(const Shortcuts&) const = default;
};

/// Sorts the vectors of a field into classes, of which only some are wanted. See abi::PathSum::classes.
struct VectorFilter {
  const std::uint8_t* classes = nullptr;
  unsigned wanted = 0;
};

/// Sets matrix i at each site of `out` to the value of sums[i] at that site. The result is the same, bit for
/// bit, on every back end. Collective.
void sum_paths(MatrixSpan out, MatrixView links, const std::vector<PathSum>& sums,
               const VectorFilter& filter = {});

/// A kernel that takes the place of the usual one in sum_paths, and makes something else of each site's sums,
/// such as a clover term.
using PathKernel = void (*)(const abi::PathSum&, Range steps);
/// With the usual kernel, an `out` that has too few components for whole matrices gets the first rows of each.
void sum_paths(FieldSpan out, MatrixView links, const std::vector<PathSum>& sums, PathKernel kernel,
               const Shortcuts& shortcuts = {});
/// A faster sum_paths, whose rounding depends on the back end.
void sum_paths_quickly(MatrixSpan out, MatrixView links, const std::vector<PathSum>& sums,
                       const Shortcuts& shortcuts = {});

/// out = keep out + scale result
struct Blend {
  double keep = 1, scale = 1;
};
/// Adds the traceless anti-Hermitian part of sums[i] to matrix i. A factor that changes from call to call
/// belongs in `blend`, because the paths are made ready again whenever their weights change. Collective.
void add_antihermitian(MatrixSpan out, MatrixView links, const std::vector<PathSum>& sums,
                       const Blend& blend = {}, const Shortcuts& shortcuts = {});

PathSum scaled(PathSum sum, double factor);
/// Gives the paths within a time slice the factors `spatial`, and the others `temporal`.
PathSum with_ends(PathSum sum, const EndFactors& spatial, const EndFactors& temporal);
/// The same paths, made to ignore any boundary.
PathSum wrapping(PathSum sum);

/// For each direction mu, returns every cyclic rotation of the closed paths, and of their reverses, that begins
/// with a forward link along mu.
std::vector<PathSum> loops_by_link(const PathSum& loops);

/// Adds `factor` times the force of Re tr of some closed paths, summed over sites, with the site matrices held
/// fixed. The paths are given as loops_by_link returns them. A loop that contains a site matrix counts only
/// where that matrix lies on the sites `with_matrix`. Collective.
void add_loop_force(MatrixSpan force, MatrixView links, const std::vector<PathSum>& loops, double factor,
                    const Shortcuts& shortcuts, Sites with_matrix = Sites::all);

/// The loops that belong to one site: a plaquette in each of the 6 planes, and two rectangles in each plane,
/// one with its long side along each axis.
PathSum plaquette_loops();
PathSum rectangle_loops();
/// The 16 loops that run round a cube, as x, y, z, -x, -y, -z does.
PathSum parallelogram_loops();
/// The three plaquettes of a site that lie within its time slice, and the three that join it to the next.
PathSum spatial_plaquettes();
PathSum temporal_plaquettes();

/// The six staples that close a plaquette on U_mu(x): from x + mu back to x.
PathSum staples(int mu);

/// A sum with the same anti-Hermitian part as that of the four plaquettes at a site that turn from mu towards
/// nu. Two of them are taken backwards and with a minus sign, so that each shares its first link with another.
PathSum clover_leaves(int mu, int nu);

}  // namespace ql
