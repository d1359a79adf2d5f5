#include "measure/condensate.hpp"

#include <numbers>

#include "lattice/field/random.hpp"
#include "solvers/batch_solve.hpp"

namespace ql {

std::vector<double> condensate_samples(Solver& solver, DiracOperator& dirac, SolverSettings settings,
                                       const CondensateNoise& noise) {
  settings.system = System::physical;
  const Lattice& lattice = dirac.lattice();
  const auto load = [&](Batch batch, FieldSpan, FieldSpan b) {
    fill_phases(
        b, batch.count,
        random_stream(noise.seed, RandomUse::condensate, noise.measurement * max_sources + batch.first));
  };
  std::vector<double> samples;
  const auto store = [&](Batch batch, FieldView x, FieldView b, const SolveReport& report) {
    report.require_converged();
    const Reals traces = FusedBlas().dot(b, x).run().real(0);
    for (int i = 0; i < batch.count; ++i)
      samples.push_back(traces[i] / static_cast<double>(dimension_of(lattice, b.shape())));
  };
  solve_in_batches(solver, dirac, settings, {noise.vectors, load, store});
  return samples;
}

}  // namespace ql
