#include "measure/pion.hpp"

#include <algorithm>
#include <cmath>

#include "comm/exact_sum.hpp"
#include "lattice/site_access.hpp"
#include "solvers/batch_solve.hpp"

namespace ql {
namespace {

/// Adds |psi|^2 to each time slice. The sums are exact, so they add no dependence on ranks or threads.
void add_slice_norms(std::vector<ExactSum>& slices, FieldView psi, int sources) {
  const Lattice& lattice = psi.lattice();
  const Geometry& geometry = lattice.geometry();
  std::vector parts(lattice.team().parts(), std::vector<ExactSum>(geometry.local[3]));
  const HostAccess<const double> access(psi);
  for_each_site(psi, [&](const Site& site) {
    for (int source = 0; source < sources; ++source) {
      double sum = 0;
      for (int k = 0; k < psi.shape().components; ++k) sum += std::norm(access(site, source)[k]);
      parts[site.part][site.x[3]].add(sum);
    }
  });
  for (const auto& part : parts)
    for (int t = 0; t < geometry.local[3]; ++t) slices[geometry.origin[3] + t].merge(part[t]);
}

/// By the distance from the source. Collective.
std::vector<double> correlator_of(Communicator& comm, std::vector<ExactSum>& slices, int source_time) {
  ExactSum::sum_over_ranks(comm, slices);
  std::ranges::rotate(slices, slices.begin() + source_time);
  std::vector<double> correlator;
  std::ranges::transform(slices, std::back_inserter(correlator), &ExactSum::value);
  return correlator;
}

}  // namespace

PionMeasurement measure_pion(Solver& solver, DiracOperator& dirac, SolverSettings settings, QuarkSource& source,
                             ColumnVisitor visit) {
  Lattice& lattice = dirac.lattice();
  settings.system = System::physical;
  const int columns = column_shape(dirac, settings, 1).components;
  std::vector<ExactSum> slices(lattice.geometry().global[3]);
  std::vector<ExactSum> midpoint = slices;
  const auto load = [&](Batch batch, FieldSpan, FieldSpan b) {
    lattice.log()(LogLevel::progress, "solving from column {} of {}", batch.first + 1, columns);
    source.fill(b, batch);
  };
  const auto store = [&](Batch batch, FieldView x, FieldView b, const SolveReport& report) {
    report.require_converged();
    add_slice_norms(slices, x, batch.count);
    const auto one_x = solver.workspace().borrow(x.shape().with_sources(1));
    const auto one_b = solver.workspace().borrow(one_x.shape());
    for (int i = 0; i < batch.count; ++i) {
      copy_sources(one_x, 0, x, i, 1);
      copy_sources(one_b, 0, b, i, 1);
      visit(one_x, one_b);
    }
  };
  const auto store_midpoint = [&](Batch batch, FieldView quarks) {
    add_slice_norms(midpoint, quarks, batch.count);
  };
  PionMeasurement result{.report =
                             solve_in_batches(solver, dirac, settings, {columns, load, store, store_midpoint})};
  result.correlator = correlator_of(lattice.comm(), slices, source.time());
  if (dirac.wall_parts() != nullptr) result.midpoint = correlator_of(lattice.comm(), midpoint, source.time());
  return result;
}

std::optional<double> effective_mass(const std::vector<double>& correlator, int t) {
  const int extent = static_cast<int>(correlator.size());
  // Distances from the middle of the lattice, and the ratio, with the larger value on top.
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
