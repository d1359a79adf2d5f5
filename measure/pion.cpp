#include "measure/pion.hpp"

#include <algorithm>
#include <cmath>

#include "lattice/blas/time_slices.hpp"
#include "solvers/batch_solve.hpp"

namespace ql {
namespace {

/// Adds the sum of |psi|^2 over each time slice, by its distance from the source. Collective.
void add_to_correlator(std::vector<double>& correlator, FieldView psi, int sources, int source_time) {
  const SliceTable squares = slice_squares(psi);
  correlator.resize(squares.times());
  for (int source = 0; source < sources; ++source)
    for (int t = 0; t < squares.times(); ++t)
      for (int flavour = 0; flavour < squares.ls(); ++flavour)
        correlator[t] += squares(source, (source_time + t) % squares.times(), flavour);
}

}  // namespace

PionMeasurement measure_pion(Solver& solver, DiracOperator& dirac, SolverSettings settings, QuarkSource& source,
                             ColumnVisitor visit) {
  Lattice& lattice = dirac.lattice();
  settings.system = System::physical;
  const FieldShape quark = column_shape(dirac, settings, 1);
  const int columns = quark.ls * quark.components;
  PionMeasurement result;
  const auto load = [&](Batch batch, FieldSpan, FieldSpan b) {
    lattice.log()(LogLevel::progress, "solving from column {} of {}", batch.first + 1, columns);
    if (quark.ls == 1) return source.fill(b, batch);
    // The columns of a doublet have the source in its first flavour, and then in its second.
    const auto one = solver.workspace().borrow(quark.flat());
    const FieldSpan flavours(lattice, quark.flat().with_sources(b.shape().blocks()), b.data());
    zero(b);
    for (int i = 0, column = batch.first; i < batch.count; ++i, ++column) {
      source.fill(one, {column % quark.components, 1});
      copy_sources(flavours, i * quark.ls + column / quark.components, one, 0, 1);
    }
  };
  const auto store = [&](Batch batch, FieldView x, FieldView b, const SolveReport& report) {
    report.require_converged();
    add_to_correlator(result.correlator, x, batch.count, source.time());
    const auto one_x = solver.workspace().borrow(x.shape().with_sources(1));
    const auto one_b = solver.workspace().borrow(one_x.shape());
    for (int i = 0; i < batch.count; ++i) {
      copy_sources(one_x, 0, x, i, 1);
      copy_sources(one_b, 0, b, i, 1);
      visit(one_x, one_b);
    }
  };
  const auto store_midpoint = [&](Batch batch, FieldView quarks) {
    add_to_correlator(result.midpoint, quarks, batch.count, source.time());
  };
  result.report = solve_in_batches(solver, dirac, settings, {columns, load, store, store_midpoint});
  return result;
}

std::optional<double> decay_rate(const std::vector<double>& correlator, int t, int source_time) {
  const int extent = static_cast<int>(correlator.size());
  const double here = correlator[t];
  const double next = correlator[(t + 1) % extent];
  // The end of the list holds the slices before the source.
  const auto [nearer, further] = source_time + t < extent ? std::pair(here, next) : std::pair(next, here);
  return further > 0 && nearer > further ? std::optional(std::log(nearer) - std::log(further)) : std::nullopt;
}

std::optional<double> effective_mass(const std::vector<double>& correlator, int t) {
  const int extent = static_cast<int>(correlator.size());
  // `outer` and `inner` are the two slices' distances from the middle of the lattice. The ratio is
  // C(outer) / C(inner).
  const bool falling = 2 * t < extent;
  const double outer = std::abs((falling ? t : t + 1) - extent / 2.0);
  const double inner = outer - 1;
  const double ratio = std::pow(correlator[t] / correlator[(t + 1) % extent], falling ? 1 : -1);
  if (!(ratio > 1) || !std::isfinite(ratio)) return std::nullopt;

  // The logarithm of the ratio of two coshes, in a form that cannot overflow. It lies between m - log 2 and m.
  const auto log_ratio = [&](double m) {
    return m + std::log1p(std::exp(-2 * m * outer)) - std::log1p(std::exp(-2 * m * inner));
  };
  double low = std::log(ratio);
  double high = low + 1;
  for (int step = 0; step < 60; ++step) {
    const double middle = (low + high) / 2;
    (log_ratio(middle) < std::log(ratio) ? low : high) = middle;
  }
  return low;
}

}  // namespace ql
