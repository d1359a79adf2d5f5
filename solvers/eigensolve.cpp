#include "solvers/eigensolve.hpp"

#include "base/stopwatch.hpp"

namespace ql {

EigenResult eigensolve(DiracOperator& dirac, const SolverSettings& settings, int count) {
  if (settings.system == System::physical) refuse("system=physical has no eigenvectors");
  const Stopwatch stopwatch;
  SolveReport report;
  const auto [root, shift] = square_of(matrix_of(dirac, settings, &report.work), settings);
  Workspace workspace(dirac.lattice());
  const FineMatrix matrix{root, true, workspace};
  const std::int64_t most = std::int64_t{settings.max_iterations} * count;
  Eigenpairs pairs = lowest_modes(matrix, dirac.lattice(), matrix.shape(Precision::f64),
                                  {count, matrix.dimension(), settings.tolerance, most});
  pairs.values.array() += shift;

  report.iterations = report.work.applications / 2;
  const char* const reason =
      report.iterations >= most ? "max_iterations was reached" : "the tolerance is below the rounding error";
  // Until the search for degenerate eigenvalues has ended, even small residuals do not show that no eigenvector
  // is missing.
  for (const double residual : pairs.residuals)
    report.outcomes.push_back({static_cast<int>(report.iterations / count), residual,
                               pairs.converged && residual <= settings.tolerance ? "" : reason});
  report.seconds = stopwatch.seconds();
  return {std::move(pairs), report};
}

}  // namespace ql
