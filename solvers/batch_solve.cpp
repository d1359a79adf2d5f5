#include "solvers/batch_solve.hpp"

#include <algorithm>

namespace ql {
namespace {

/// The memory that a solve needs for each source, counted in 64-bit quark fields on all sites.
constexpr double spinors_per_source = 8;
/// A batch may use this share of the memory. The rest is left to the links and the application.
constexpr double share_of_memory = 1.0 / 3;

WallParts* walls_of(DiracOperator& dirac, const SolverSettings& settings) {
  return settings.system == System::physical ? dirac.wall_parts() : nullptr;
}

SolveReport solve_columns(Solver& solver, DiracOperator& dirac, const SolverSettings& settings,
                          const Columns& columns, const std::vector<Batch>& batches) {
  const FieldShape shape = dirac.shape(Precision::f64, settings.sites(), batches.front().count);
  if (columns.count > 1)
    dirac.lattice().log()(LogLevel::info, "solving for {} sources, {} at a time", columns.count, shape.sources);
  const auto x = solver.workspace().borrow(shape);
  const auto b = solver.workspace().borrow(shape);
  SolveReport report;
  for (const Batch batch : batches) {
    // An unused source is zero, so it counts as converged from the start.
    if (batch.count < shape.sources) zero(b);
    columns.load(batch, x, b);
    SolverSettings own = settings;
    own.sources_waiting += columns.count - batch.first - batch.count;
    SolveReport latest = solver.solve(dirac, own, x, b);
    latest.outcomes.resize(batch.count);
    report.append(latest);
    columns.store(batch, x, b, report);
  }
  return report;
}

}  // namespace

FieldShape column_shape(DiracOperator& dirac, const SolverSettings& settings, int count) {
  const FieldShape shape = dirac.shape(Precision::f64, settings.sites(), count);
  return walls_of(dirac, settings) != nullptr ? shape.flat() : shape;
}

int batch_limit(DiracOperator& dirac, const SolverSettings& settings) {
  if (settings.batch) return *settings.batch;
  Lattice& lattice = dirac.lattice();
  const FieldView one(lattice, dirac.shape(Precision::f64, Sites::all, 1), nullptr);
  const bool is_direct = dirac.multigrid_parts() != nullptr && !settings.multigrid.need_normal_matrix();
  const int fastest = settings.method == Method::block_cg ? abi::max_mixed
                      : settings.method == Method::multigrid
                          ? (is_direct ? direct_multigrid_batch : multigrid_batch)
                          : dirac.fastest_batch(one.shape());
  // The sources of a batch make their reliable updates together, so the batch size affects the last bits of a
  // solution. It must therefore not depend on the memory per rank.
  if (lattice.settings().reproducible) return fastest;
  const double room = share_of_memory * static_cast<double>(lattice.placement().memory_per_rank) /
                      (spinors_per_source * static_cast<double>(one.bytes()));
  return static_cast<int>(-lattice.comm().maximum_of(-std::clamp<double>(room, 1, fastest)));
}

SolveReport solve_in_batches(Solver& solver, DiracOperator& dirac, const SolverSettings& settings,
                             const Columns& columns) {
  WallParts* const walls = walls_of(dirac, settings);
  const std::vector<Batch> batches =
      even_batches(columns.count, columns.count > 1 ? batch_limit(dirac, settings) : 1);
  if (walls == nullptr) return solve_columns(solver, dirac, settings, columns, batches);
  const auto sources = solver.workspace().borrow(column_shape(dirac, settings, batches.front().count));
  const auto load = [&](Batch batch, FieldSpan, FieldSpan b) {
    zero(sources);
    columns.load(batch, sources, sources);
    walls->wall_source(b, sources);
  };
  const auto store = [&](Batch batch, FieldView x, FieldView, const SolveReport& report) {
    const auto quarks = solver.workspace().borrow(x.shape().flat());
    if (columns.store_midpoint) {
      walls->midpoint_quarks(quarks, x);
      (*columns.store_midpoint)(batch, quarks);
    }
    walls->wall_quarks(quarks, x);
    columns.store(batch, quarks, sources, report);
  };
  return solve_columns(solver, dirac, settings, {columns.count, load, store}, batches);
}

SolveReport solve_in_batches(Solver& solver, DiracOperator& dirac, const SolverSettings& settings, FieldSpan x,
                             FieldView b) {
  const int count = b.shape().sources;
  if (walls_of(dirac, settings) == nullptr && (count == 1 || count <= batch_limit(dirac, settings)))
    return solver.solve(dirac, settings, x, b);
  const auto load = [&](Batch batch, FieldSpan some_x, FieldSpan some_b) {
    copy_sources(some_b, 0, b, batch.first, batch.count);
    if (settings.guess == Guess::given) copy_sources(some_x, 0, x, batch.first, batch.count);
  };
  const auto store = [&](Batch batch, FieldView some_x, FieldView, const SolveReport&) {
    copy_sources(x, batch.first, some_x, 0, batch.count);
  };
  return solve_in_batches(solver, dirac, settings, {count, load, store});
}

}  // namespace ql
