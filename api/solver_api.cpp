// The C API of solvers and their reports.
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <ranges>
#include <span>

#include "api/call.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "solvers/batch_solve.hpp"
#include "solvers/eigensolve.hpp"

using namespace ql;
using namespace ql::api;

namespace {

/// Gathers what every solve needs, and clears the solver's previous report.
struct Start {
  explicit Start(ql_solver& handle)
      : lattice(*handle.lattice),
        settings(solver_settings(handle.options, handle.op->options())),
        dirac(handle.op->ready()),
        shape(column_shape(dirac, settings, 1)) {
    handle.report.reset();
  }

  struct Arrays {
    ApplicationSpinors x, b;
  };
  /// Checks the application's arrays on every rank.
  Arrays arrays(const ql_layout* layout, int count, const void* x, int sources, const void* b,
                InPlace in_place) {
    const char* const x_name = settings.guess == Guess::given ? "the guess x" : "x";
    Arrays theirs = agreed(lattice, [&] {
      require_count(count);
      Arrays both{application_spinors(lattice, layout, shape.with_sources(count), x, x_name),
                  application_spinors(lattice, layout, shape.with_sources(sources), b, "b")};
      require_apart(both.x, both.b, in_place);
      both.b.require_finite();
      return both;
    });
    settings.returned = theirs.x.array().precision();
    return theirs;
  }

  Lattice& lattice;
  SolverSettings settings;
  DiracOperator& dirac;
  FieldShape shape;
};

/// Like `collective`, for `work` on the set-up that the solver keeps between solves. It records the time in the
/// solver's report.
int setting_up(const char* name, ql_solver* solver, Arguments arguments,
               FunctionRef<void(Preparation&, const Start&)> work) {
  return collective(name, solver, "solver", arguments, [&] {
    const Start start(*solver);
    const Stopwatch stopwatch;
    work(solver->solver.preparation(), start);
    solver->report.emplace().setup_seconds = stopwatch.seconds();
  });
}

const SolveReport& latest(ql_solver* solver) {
  const auto& report = required(solver, "solver").report;
  if (!report) refuse("there is no finished solve to report on");
  return *report;
}

double look_up(const std::map<std::string, double>& values, const char* key) {
  const auto found = values.find(lowered(trimmed(&required(key, "key"))));
  if (found != values.end()) return found->second;
  refuse("unknown key '{}': the choices are {}", printable(key), fmt::join(std::views::keys(values), ", "));
}

void require_not_negative(std::span<const double> values, std::string_view name) {
  for (std::size_t i = 0; i < values.size(); ++i)
    if (!std::isfinite(values[i]) || values[i] < 0)
      refuse("{}[{}] is {}, but must be finite and not negative", name, i, values[i]);
}

}  // namespace

int ql_solver_create(ql_solver** out, ql_operator* op, const char* options) {
  return creating(__func__, out, op, "op", [&] {
    const auto& owner = op->lattice;
    const Options given = creation_options(*owner, options::solver, options, out);
    // This refuses at once any options that no later call could correct.
    solver_settings(given, op->state->options());
    *out = new ql_solver{{owner}, op->state, given, Solver(*owner), {}};
  });
}

int ql_solver_set(ql_solver* solver, const char* key, double value) {
  return collective(__func__, solver, "solver", {}, [&] {
    Options changed = with_number(*solver->lattice, solver->options, key, value);
    // No call unsets an option, so one that conflicts with the others must be refused before it is stored.
    solver_settings(changed, solver->op->options());
    solver->options = std::move(changed);
  });
}

int ql_solver_configure(ql_solver* solver, const char* options) {
  return collective(__func__, solver, "solver", {}, [&] {
    Options given = agreed_options(*solver->lattice, options::solver, options);
    solver_settings(given, solver->op->options());
    solver->options = std::move(given);
  });
}

int ql_solve(ql_solver* solver, const ql_layout* layout, int count, void* x, const void* b) {
  return collective(__func__, solver, "solver", {meaning_of(layout), {"count", count}}, [&] {
    Start start(*solver);
    const Start::Arrays theirs = start.arrays(layout, count, x, count, b, InPlace::allowed);
    if (start.settings.guess == Guess::given) start.lattice.comm().together([&] { theirs.x.require_finite(); });
    const auto load = [&](Batch batch, FieldSpan guesses, FieldSpan sources) {
      theirs.b.import_to(sources, batch);
      if (start.settings.guess == Guess::given) theirs.x.import_to(guesses, batch);
    };
    const auto store = [&](Batch batch, FieldView solutions, FieldView, const SolveReport&) {
      theirs.x.export_from(solutions, batch);
    };
    solver->report.emplace(solve_in_batches(solver->solver, start.dirac, start.settings, {count, load, store}))
        .require_converged();
  });
}

int ql_solve_shifts(ql_solver* solver, const ql_layout* layout, int count, const double* shifts,
                    const double* tolerances, void* x, const void* b) {
  return collective(
      __func__, solver, "solver",
      {meaning_of(layout),
       {"count", count},
       numbers("shifts", shifts, count),
       numbers("tolerances", tolerances, count)},
      [&] {
        Start start(*solver);
        if (start.settings.system == System::physical) refuse("system=physical has no shifts");
        std::vector<double> goals;
        start.lattice.comm().together([&] {
          require_count(count);
          require_not_negative(std::span(&required(shifts, "shifts"), count), "shifts");
          goals = tolerances != nullptr ? std::vector(tolerances, tolerances + count)
                                        : std::vector(count, start.settings.tolerance);
          require_not_negative(goals, "tolerances");
          if (const double loosest = std::ranges::max(goals); loosest > options::loosest_tolerance)
            refuse("tolerances holds {}, but none may be above {}", loosest, options::loosest_tolerance);
        });
        const Start::Arrays theirs = start.arrays(layout, count, x, 1, b, InPlace::refused);

        Workspace& workspace = solver->solver.workspace();
        const auto source = workspace.borrow(start.shape);
        theirs.b.import_to(source);
        std::vector<Workspace::Loan> solutions;
        std::vector<Solver::Shift> systems;
        for (int i = 0; i < count; ++i) {
          solutions.push_back(workspace.borrow(start.shape));
          systems.push_back({shifts[i], goals[i], solutions.back()});
        }
        const SolveReport report = solver->solver.solve_shifts(start.dirac, start.settings, systems, source);
        for (int i = 0; i < count; ++i) theirs.x.export_from(solutions[i], {i, 1});
        solver->report.emplace(report).require_converged();
      });
}

int ql_field_solve(ql_solver* solver, ql_field* x, const ql_field* b) {
  return collective(__func__, solver, "solver", {which("x", x), which("b", b)}, [&] {
    const Start start(*solver);
    start.lattice.comm().together([&] {
      const int sources = sibling(start.lattice, b, "b").field.shape().sources;
      const FieldShape shape = start.shape.with_sources(sources);
      require_shape(b->field, shape, "b");
      require_shape(sibling(start.lattice, x, "x").field, shape, "x");
      if (x == b) refuse("x and b must be different fields");
    });
    x->field.take_source_basis(b->field);
    solver->report
        .emplace(
            solve_in_batches(solver->solver, start.dirac, start.settings, x->field.stored(), b->field.stored()))
        .require_converged();
  });
}

int ql_solver_setup(ql_solver* solver) {
  return setting_up(__func__, solver, {},
                    [](Preparation& kept, const Start& start) { kept.prepare(start.dirac, start.settings); });
}

int ql_solver_write_setup(ql_solver* solver, const char* path) {
  return setting_up(__func__, solver, {}, [&](Preparation& kept, const Start& start) {
    kept.write_setup(agreed_path(start.lattice, path), Overwrite::same_kind, start.dirac, start.settings);
  });
}

int ql_solver_read_setup(ql_solver* solver, const char* path) {
  return setting_up(__func__, solver, {}, [&](Preparation& kept, const Start& start) {
    kept.read_setup(agreed_path(start.lattice, path), start.dirac, start.settings);
  });
}

int ql_eigensolve(ql_solver* solver, const ql_layout* layout, int count, double* values, void* vectors) {
  return collective(__func__, solver, "solver", {meaning_of(layout), {"count", count}}, [&] {
    const Start start(*solver);
    std::optional<ApplicationSpinors> theirs;
    start.lattice.comm().together([&] {
      require_count(count);
      required(values, "values");
      if (vectors == nullptr) return;
      const FieldShape shape = start.shape.with_sources(count);
      theirs.emplace(application_spinors(start.lattice, layout, shape, vectors, "vectors"));
      theirs->array().require_distinct();
    });

    if (start.dirac.is_positive_by_slice()) {
      const auto [modes, report] = eigensolve_by_slice(start.dirac, start.settings, count);
      std::copy_n(modes.values.data(), modes.values.size(), values);
      if (theirs) theirs->export_from(modes.vectors, {0, count});
      return solver->report.emplace(report).require_converged();
    }
    const auto [pairs, report] = eigensolve(start.dirac, start.settings, count);
    std::ranges::copy(pairs.values, values);
    for (int i = 0; i < count && theirs; ++i) theirs->export_from(pairs.vectors[i], {i, 1});
    solver->report.emplace(report).require_converged();
  });
}

int ql_solver_deflate(ql_solver* solver, const ql_layout* layout, int count, const void* vectors) {
  const auto deflate = [&](Preparation& kept, const Start& start) {
    const FieldShape shape = Preparation::mode_shape(start.dirac, start.settings);
    const std::int64_t most = std::min<std::int64_t>(max_sources, dimension_of(start.lattice, shape));
    if (count < 0 || count > most) refuse("count is {}, but must be from 0 to {}", count, most);
    VectorSet modes(start.lattice, shape);
    if (count > 0) {
      const ApplicationSpinors theirs = agreed(start.lattice, [&] {
        return input_spinors(start.lattice, layout, shape.with_sources(count), vectors, "vectors");
      });
      modes.resize(count);
      for (int i = 0; i < count; ++i) {
        theirs.import_to(modes[i], {i, 1});
        if (!std::isfinite(norm2(modes[i])[0])) refuse("vector {} is too large to normalise", i);
      }
    }
    kept.deflate(std::move(modes), start.dirac, start.settings);
  };
  return setting_up(__func__, solver, {meaning_of(layout), {"count", count}}, deflate);
}

int ql_solver_get(ql_solver* solver, const char* key, double* value) {
  return call(__func__, [&] {
    const SolveReport& report = latest(solver);
    const std::map<std::string, double> values{{"iterations", static_cast<double>(report.iterations)},
                                               {"residual", report.largest_residual()},
                                               {"applications", static_cast<double>(report.work.applications)},
                                               {"seconds", report.seconds},
                                               {"setup_seconds", report.setup_seconds},
                                               {"gflops", report.gflops()}};
    required(value, "value") = look_up(values, key);
  });
}

int ql_solver_get_at(ql_solver* solver, const char* key, int index, double* value) {
  return call(__func__, [&] {
    const auto& outcomes = latest(solver).outcomes;
    if (index < 0 || index >= std::ssize(outcomes))
      refuse("index {} is out of range: the latest solve had {} sources or shifts", index, outcomes.size());
    required(value, "value") = look_up({{"iterations", outcomes[index].iterations},
                                        {"residual", outcomes[index].residual},
                                        {"site_residual", outcomes[index].site_residual}},
                                       key);
  });
}

void ql_solver_destroy(ql_solver* solver) { destroy(solver); }
