#include "solvers/multigrid/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "solvers/multigrid/coarse_transfer.hpp"
#include "solvers/multigrid/schur_smoother.hpp"

namespace ql {
namespace {

/// A dense inverse takes 8 dimension^2 bytes, and 8 dimension^3 flops to make.
constexpr std::int64_t most_dense_by_default = 8192, most_dense = 32768;

/// Quarks with a larger kappa are light only on links so disordered that Gauss-Seidel sweeps leave some rough
/// modes undamped.
constexpr double largest_kappa_for_gauss_seidel = 0.165;

/// Returns the method that is given or usual, or refuses one that does not suit. `usual` is the default for a
/// normal matrix, and `direct` is the first of the methods for M itself.
template <class Method, std::size_t n>
Method method_for(const FineMatrix& matrix, std::string_view key, const std::array<std::string_view, n>& names,
                  const std::optional<Method>& given, Method usual, Method direct) {
  const Method method = given.value_or(matrix.squared ? usual : direct);
  const std::string_view name = names[static_cast<int>(method)];
  const std::span all(names);
  if (matrix.squared && method >= direct)
    refuse("{}={} does not suit the normal matrix that multigrid has here: the choices are {}", key, name,
           fmt::join(all.first(static_cast<int>(direct)), ", "));
  if (!matrix.squared && method < direct)
    refuse("{}={} needs a normal matrix, but multigrid coarsens M itself here: give {}", key, name,
           fmt::join(all.subspan(static_cast<int>(direct)), " or "));
  return method;
}

/// Returns the number of levels that is given, or else adds a level for as long as the coarsest grid is large
/// and the next one is much smaller.
int levels_for(const FineMatrix& matrix, Geometry coarsest, const std::optional<int>& given) {
  // On a grid of this size, the deflated GCR alone takes as long as it does with a further level.
  constexpr std::int64_t worth_a_level = 512;
  constexpr std::int64_t least_block = 8;
  if (given.value_or(2) > 3 && matrix.squared)
    refuse("mg_levels={} needs M itself to be coarsened, but multigrid has a normal matrix here: give 2 or 3",
           given.value_or(2));
  for (int levels = 2;; ++levels) {
    const Coord block = next_block(coarsest);
    if (given ? levels == *given
              : matrix.squared || volume(coarsest.global) < worth_a_level || volume(block) < least_block)
      return levels;
    if (volume(block) == 1)
      refuse("mg_levels={} is not possible: a rank has {} sites on level {}", given.value_or(levels),
             extents_text(coarsest.local), levels);
    coarsest = coarsest.in_blocks(block);
  }
}

}  // namespace

bool MultigridChoices::need_normal_matrix() const {
  return setup.value_or(SetupMethod::adaptive) < SetupMethod::adaptive ||
         smoother.value_or(SmootherMethod::gauss_seidel) < SmootherMethod::gauss_seidel ||
         coarse.value_or(CoarseMethod::gcr) < CoarseMethod::gcr ||
         outer.value_or(OuterMethod::gcr) < OuterMethod::gcr;
}

Reach coarsened_reach(const FineMatrix& matrix) {
  if (!matrix.squared) return wilson_reach;
  return matrix.root.sites() == Sites::all ? Reach{2, true} : schur_normal_reach;
}

Coord block_for_dense_solver(const Geometry& coarse, int rows) {
  Coord block = next_block(coarse);
  while (block != coarse.local && rows * volume(coarse.global) / volume(block) > most_dense_by_default)
    block = block * next_block(coarse.in_blocks(block));
  return block;
}

MultigridSettings complete_choices(const MultigridChoices& choices, const FineMatrix& matrix) {
  const Geometry& geometry = matrix.root.dirac.lattice().geometry();
  const bool normal = matrix.squared;
  const Coord block = choose_block(geometry, coarsened_reach(matrix), choices.block);
  // One parity or one chirality is half of a block. The near-null vectors of M are fixed by one parity and are
  // split by chirality, so their room is halved twice.
  const FieldShape shape = matrix.shape(Precision::f32);
  const std::int64_t room =
      volume(block) / (shape.sites == Sites::all ? 1 : 2) * shape.ls * shape.components / (normal ? 1 : 2);
  const int vectors = choices.vectors.value_or(static_cast<int>(
      std::clamp<std::int64_t>(room / 4, 1, normal ? usual_normal_vectors : usual_wilson_vectors)));
  if (2 * vectors > room)
    refuse("mg_block={} has room for {} vectors, but mg_vectors is {}", extents_text(block), room / 2, vectors);

  const int levels = levels_for(matrix, geometry.in_blocks(block), choices.levels);
  const std::int64_t dimension = vectors * (volume(geometry.global) / volume(block));
  // Block CG needs a preconditioner that is one linear map.
  const bool nested = normal && levels > 2;
  const bool varies = choices.smoother == SmootherMethod::cg || choices.coarse == CoarseMethod::cg || nested;
  const OuterMethod outer =
      method_for(matrix, "mg_outer", outer_names, choices.outer,
                 varies ? OuterMethod::flexible_cg : OuterMethod::block_cg, OuterMethod::gcr);
  const int steps = choices.smoother == SmootherMethod::sap
                        ? choices.sap.cycles * choices.sap.sweeps
                        : choices.steps.value_or(normal ? 3 : usual_wilson_steps);
  const CoarseMethod iterative = outer == OuterMethod::block_cg ? CoarseMethod::chebyshev : CoarseMethod::cg;
  const CoarseMethod usual = dimension <= most_dense_by_default ? CoarseMethod::dense : iterative;
  const CoarseMethod coarse = method_for(matrix, "mg_coarse", coarse_names, choices.coarse,
                                         nested ? CoarseMethod::cg : usual, CoarseMethod::gcr);
  if (nested && coarse != CoarseMethod::cg)
    refuse("mg_levels=3 needs mg_coarse=cg for the normal matrix that multigrid has here");
  if (coarse == CoarseMethod::dense && dimension > most_dense)
    refuse("mg_coarse=dense takes a coarse matrix of dimension up to {}, but this one has {}", most_dense,
           dimension);
  std::optional<SmootherMethod> smoother = choices.smoother;
  if (smoother == SmootherMethod::sap && !normal) require_sap(matrix.root.dirac);
  if (!smoother && !normal && matrix.root.dirac.multigrid_parts()->kappa() > largest_kappa_for_gauss_seidel)
    smoother = SmootherMethod::minimal_residual;
  // The coarse operator has as many very low modes as there are near-null vectors, which come from those
  // vectors themselves.
  const auto modes = static_cast<int>(std::clamp<std::int64_t>(dimension / 4, 1, 3 * vectors));
  return {.basis = {block, vectors,
                    method_for(matrix, "mg_setup", setup_names, choices.setup, SetupMethod::chebyshev,
                               SetupMethod::adaptive),
                    choices.rounds.value_or(normal ? 4 : 3)},
          .coarse = {coarse, choices.coarse_tolerance.value_or(normal ? 0.04 : 0.1),
                     choices.coarse_modes.value_or(modes), levels - 1},
          .smoother = {method_for(matrix, "mg_smoother", smoother_names, smoother, SmootherMethod::chebyshev,
                                  SmootherMethod::gauss_seidel),
                       steps, choices.edge.value_or(0.15 / steps), choices.sap},
          .outer = outer};
}

std::string describe(const MultigridSettings& settings) {
  const auto name = [](const auto& names, auto method) { return names[static_cast<int>(method)]; };
  return fmt::format(
      "mg_block={} mg_vectors={} mg_setup={} mg_rounds={} mg_smoother={} mg_steps={} mg_coarse={} mg_outer={} "
      "mg_levels={}",
      extents_text(settings.basis.block), settings.basis.vectors, name(setup_names, settings.basis.method),
      settings.basis.rounds, name(smoother_names, settings.smoother.method), settings.smoother.steps,
      name(coarse_names, settings.coarse.method), name(outer_names, settings.outer), settings.coarse.grids + 1);
}

}  // namespace ql
