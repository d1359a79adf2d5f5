#include <cmath>

#include "solvers/eigen/lanczos.hpp"
#include "solvers/eigen/spectrum.hpp"
#include "solvers/krylov/chebyshev.hpp"
#include "solvers/krylov/descent.hpp"
#include "solvers/multigrid/coarse_solver.hpp"

namespace ql {
namespace {

/// Applies W values^-1 W^dagger + Q S Q, where W holds the low modes, Q = 1 - W W^dagger, and S is the
/// iterative solver. If S is a polynomial, this map is Hermitian and positive, however inaccurate the modes
/// are.
class DeflatedSolver final : public CoarseSolver {
 public:
  DeflatedSolver(CoarseOperator& coarse, Eigenpairs modes, double bound, const CoarseSettings& settings)
      : coarse_(coarse),
        modes_(std::move(modes)),
        rest_{std::min(modes_.values.maxCoeff(), bound / 2), bound},
        settings_(settings),
        workspace_(coarse.aggregates().lattice()) {
    if (!(modes_.values[0] > 0)) fail(Status::singular, "the coarse operator of multigrid is singular");
    coarse.aggregates().lattice().log()(
        LogLevel::info,
        "multigrid: {} coarse modes from {:.3g} to {:.3g}; the coarse spectrum ends below {:.3g}",
        modes_.values.size(), modes_.values[0], modes_.values.maxCoeff(), bound);
  }

  void solve(FieldSpan x, FieldSpan b) override {
    std::vector<Eigen::VectorXcd> low;
    replace_low_parts(b, [&](int, const Eigen::VectorXcd& had) {
      low.emplace_back(had.array() / modes_.values.array());
      return Eigen::VectorXcd::Zero(had.size());
    });
    const auto matrix = coarse_.map();
    const int steps = chebyshev_degree(rest_, std::log(2 / settings_.tolerance));
    if (settings_.method == CoarseMethod::chebyshev) {
      chebyshev_inverse(matrix, rest_, steps, x, b, Residual::dropped, workspace_);
    } else {
      zero(x);
      // If the modes are inaccurate, CG needs more steps than the degree of the polynomial.
      Descent(matrix, {Descent::Norm::energy, 1}, x, b, workspace_).solve(settings_.tolerance, 3 * steps);
    }
    replace_low_parts(x, [&](int source, const Eigen::VectorXcd&) { return low[source]; });
  }

 private:
  void replace_low_parts(FieldSpan field,
                         FunctionRef<Eigen::VectorXcd(int source, const Eigen::VectorXcd& had)> with) {
    const auto one = workspace_.borrow(modes_.vectors.shape());
    for (int source = 0; source < field.shape().sources; ++source) {
      copy_sources(one, 0, field, source, 1);
      const Eigen::VectorXcd had = modes_.vectors.overlaps(one, modes_.vectors.size());
      modes_.vectors.add_to(one, with(source, had) - had);
      copy_sources(field, source, one, 0, 1);
    }
  }

  CoarseOperator& coarse_;
  Eigenpairs modes_;
  Interval rest_;
  CoarseSettings settings_;
  Workspace workspace_;
};

}  // namespace

std::unique_ptr<CoarseSolver> deflated_solver(CoarseOperator& coarse, Transfer& transfer,
                                              const CoarseSettings& settings) {
  Lattice& lattice = coarse.aggregates().lattice();
  Workspace workspace(lattice);
  const auto fine = workspace.borrow(transfer.fine_shape(1));
  const auto noise = [&](FieldSpan field, std::uint64_t number) {
    start_noise(fine, number);
    transfer.restrict_to_coarse(field, fine);
  };
  const auto start = workspace.borrow(transfer.coarse_shape(1));
  noise(start, 0);
  const double bound = SpectrumEstimate(coarse.map(), start, workspace).bound();
  return std::make_unique<DeflatedSolver>(
      coarse,
      lowest_modes(coarse.map(), lattice, start.shape(),
                   {settings.modes, coarse.dimension(), 1e-5, 100000, LanczosSettings::Repeated::as_found},
                   noise),
      bound, settings);
}

}  // namespace ql
