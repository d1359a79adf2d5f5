#include <utility>

#include "solvers/krylov/descent.hpp"
#include "solvers/krylov/krylov.hpp"
#include "solvers/krylov/reliable_updates.hpp"

namespace ql {
namespace {

/// The rule keeps more directions, up to `most_kept`, whenever a step has gained little.
void precondition_descent(const Descent::Rule& rule, int most_kept, const Problem& problem,
                          const Attempt& attempt, SolveState& state, Workspace& workspace) {
  ensure(attempt.preconditioner != nullptr, "a flexible method has a preconditioner");
  const FieldShape shape = problem.x.shape().in(attempt.precision);
  const auto x = workspace.borrow(shape);
  const auto r = workspace.borrow(shape);
  const auto z = workspace.borrow(shape);
  const bool normal = rule.norm == Descent::Norm::energy;
  ReliableUpdates reliable(problem, normal ? Equations::normal : Equations::as_given, attempt, state, workspace,
                           x, r, ReliableUpdates::Sources::coupled);
  const auto matrix = FineMatrix{problem.matrix, normal, workspace}.by_source();
  Descent descent(matrix, rule, x, r, workspace);
  for (bool afresh = true; reliable.running(); afresh = reliable.must_restart(reliable.update())) {
    // The scale of a direction does not matter, so the directions stay valid after a reliable update.
    if (afresh) {
      descent.forget();
      attempt.preconditioner->start(x, r);
    } else {
      descent.realign();
    }
    Reals squares(1.0, shape.sources);
    do {
      attempt.preconditioner->apply(z, r);
      descent.step(z);
      const Reals earlier = std::exchange(squares, descent.settle());
      if ((squares > earlier / 3.0).max()) descent.keep_more(most_kept);
    } while (!reliable.due_after_iteration(squares));
  }
  reliable.finish();
}

}  // namespace

void flexible_cg(const Problem& problem, const Attempt& attempt, SolveState& state, Workspace& workspace) {
  precondition_descent({Descent::Norm::energy, 1, problem.shift.value_or(0)}, 1, problem, attempt, state,
                       workspace);
}

void gcr(const Problem& problem, const Attempt& attempt, SolveState& state, Workspace& workspace) {
  ensure(!problem.shift, "GCR is not given a normal system");
  // Keeping only two directions takes a tenth more iterations. Each kept direction costs two fields. More are
  // needed only if the preconditioner misses some modes near zero.
  constexpr int kept = 4;
  constexpr int most_kept = 16;
  precondition_descent({Descent::Norm::residual, kept}, most_kept, problem, attempt, state, workspace);
}

}  // namespace ql
