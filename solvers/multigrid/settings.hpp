// The choices of a multigrid solve: MultigridChoices holds those that a caller has made, and MultigridSettings
// the complete set.
#pragma once

#include <optional>

#include "solvers/krylov/linear_map.hpp"
#include "solvers/multigrid/aggregates.hpp"

namespace ql {

// Each list begins with the methods for a normal matrix. Those for M itself follow, the default first.
enum class SetupMethod { chebyshev, rational, lanczos, adaptive };
enum class SmootherMethod { chebyshev, cg, gauss_seidel, minimal_residual, sap };
enum class CoarseMethod { dense, cg, chebyshev, gcr };
enum class OuterMethod { flexible_cg, block_cg, gcr };

/// The methods as the options spell them.
inline constexpr std::array<std::string_view, 4> setup_names{"chebyshev", "rational", "lanczos", "adaptive"};
inline constexpr std::array<std::string_view, 5> smoother_names{"chebyshev", "cg", "gauss-seidel", "mr", "sap"};
inline constexpr std::array<std::string_view, 4> coarse_names{"dense", "cg", "chebyshev", "gcr"};
inline constexpr std::array<std::string_view, 3> outer_names{"flexible-cg", "block-cg", "gcr"};

constexpr Reach wilson_reach{1, false}, schur_normal_reach{4, true};
constexpr int usual_wilson_vectors = 24, usual_normal_vectors = 32, max_multigrid_vectors = 128;
constexpr int usual_wilson_steps = 8;
/// With this many sources, the transfers and the coarse solve are limited by arithmetic rather than by memory.
constexpr int multigrid_batch = 12;
/// Where M itself is coarsened, the smoother takes most of the time, and more sources than this slow it down.
constexpr int direct_multigrid_batch = 4;

struct MultigridChoices {
  std::optional<Coord> block{};
  std::optional<int> vectors{}, rounds{}, steps{}, coarse_modes{}, levels{};
  std::optional<double> edge{}, coarse_tolerance{};
  std::optional<SetupMethod> setup{};
  std::optional<SmootherMethod> smoother{};
  std::optional<CoarseMethod> coarse{};
  std::optional<OuterMethod> outer{};
  /// These serve method=sap too.
  SapSettings sap{};

  /// Whether any of the methods is one for a normal matrix.
  bool need_normal_matrix() const;
};

struct BasisSettings {
  Coord block;
  int vectors;
  SetupMethod method;
  int rounds;

  bool operator==(const BasisSettings&) const = default;
};

struct CoarseSettings {
  CoarseMethod method;
  double tolerance;
  /// The number of low modes to deflate.
  int modes;
  /// The number of coarse grids, counting from this one down.
  int grids = 1;

  // The rest is for GCR alone, and does not come from the options.
  /// It stops after so many steps.
  int most_steps = 200;
  /// The precision of its hopping term.
  Precision precision = Precision::f32;
  /// How the operator has changed since it was coarsened.
  MassShift shift{};
  /// A further twisted mass on the coarsest grid.
  double coarsest_twist = 0;

  bool operator==(const CoarseSettings&) const = default;
};

struct SmootherSettings {
  SmootherMethod method;
  /// The number of applications of the matrix.
  int steps;
  /// The polynomial's lower end, or the shift of CG, divided by the largest eigenvalue.
  double edge;
  SapSettings sap{};
};

struct MultigridSettings {
  BasisSettings basis;
  CoarseSettings coarse;
  SmootherSettings smoother;
  OuterMethod outer;
};

/// The reach of the operator that is coarsened. That operator is the matrix itself if it is a normal matrix,
/// and otherwise the M from which the Schur operator is made.
Reach coarsened_reach(const FineMatrix& matrix);

/// The block of a third grid under a normal matrix: the smallest for which the dense solver is the default
/// there, or else all the sites that a rank has.
Coord block_for_dense_solver(const Geometry& coarse, int rows);

/// Makes the choices that the caller has left open. Refuses a choice that is not possible for this matrix and
/// lattice.
MultigridSettings complete_choices(const MultigridChoices& choices, const FineMatrix& matrix);

/// The settings as options, for the log.
std::string describe(const MultigridSettings& settings);

}  // namespace ql
