#include "solvers/eigensolve.hpp"

#include "base/stopwatch.hpp"

namespace ql {
namespace {

/// Gives the report an outcome for each vector. Its iterations must already be set.
void add_outcomes(SolveReport& report, const Eigen::VectorXd& residuals, const LanczosSettings& asked,
                  bool finished) {
  const char* const reason = report.iterations >= asked.max_applications
                                 ? "max_iterations was reached"
                                 : "the tolerance is below the rounding error";
  for (const double residual : residuals)
    report.outcomes.push_back({static_cast<int>(report.iterations / asked.count), residual,
                               finished && residual <= asked.tolerance ? "" : reason});
}

LanczosSettings asked_of(const SolverSettings& settings, int count, std::int64_t dimension) {
  if (settings.system == System::physical) refuse("system=physical has no eigenvectors");
  return {count, dimension, settings.tolerance, std::int64_t{settings.max_iterations} * count};
}

}  // namespace

EigenResult eigensolve(DiracOperator& dirac, const SolverSettings& settings, int count) {
  const Stopwatch stopwatch;
  SolveReport report;
  const auto [root, shift] = square_of(matrix_of(dirac, settings, &report.work), settings);
  Workspace workspace(dirac.lattice());
  const FineMatrix matrix{root, true, workspace};
  const LanczosSettings asked = asked_of(settings, count, matrix.dimension());
  Eigenpairs pairs = lowest_modes(matrix, dirac.lattice(), matrix.shape(Precision::f64), asked);
  pairs.values.array() += shift;

  report.iterations = report.work.applications / 2;
  // Until the search for degenerate eigenvalues has ended, even small residuals do not show that no eigenvector
  // is missing.
  add_outcomes(report, pairs.residuals, asked, pairs.converged);
  report.seconds = stopwatch.seconds();
  return {std::move(pairs), report};
}

SliceEigenResult eigensolve_by_slice(DiracOperator& dirac, const SolverSettings& settings, int count) {
  const Stopwatch stopwatch;
  SolveReport report;
  Workspace workspace(dirac.lattice());
  const FineMatrix matrix{{dirac, FullOperator{}, Dagger::no, &report.work}, false, workspace};
  const Coord& dims = dirac.lattice().geometry().global;
  const LanczosSettings asked = asked_of(settings, count, volume(dims) / dims[time_axis] * abi::colours);
  SliceModes modes = lowest_slice_modes(matrix, dirac.lattice(), asked);
  report.iterations = report.work.applications;
  add_outcomes(report, modes.residuals, asked, true);
  report.seconds = stopwatch.seconds();
  return {std::move(modes), report};
}

}  // namespace ql
