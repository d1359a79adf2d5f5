#include "perf/workload.hpp"

#include <cmath>

#include "gauge/paths.hpp"
#include "lattice/field/random.hpp"
#include "perf/timing.hpp"
#include "solvers/solver.hpp"

namespace ql {
namespace {

/// Returns fat links, each of which is the thin link plus a multiple of its staples.
std::shared_ptr<GaugeField> fattened(const GaugeField& thin) {
  std::vector<PathSum> sums(axes);
  for (int mu = 0; mu < axes; ++mu) {
    sums[mu] = {Path{{forward(mu)}}};
    for (int side = 0; side < abi::directions; ++side)
      if (side / 2 != mu) sums[mu].push_back({.steps = {side, forward(mu), side ^ 1}, .weight = 1.0 / 16});
  }
  MatrixField links(thin.lattice(), matrix_shape(axes));
  sum_paths(links, thin.links(), sums);
  auto fat = std::make_shared<GaugeField>(thin.lattice());
  fat->adopt(std::move(links));
  return fat;
}

std::unique_ptr<DiracOperator> on_random_links(Lattice& lattice, const WorkloadSettings& settings) {
  auto gauge = std::make_shared<GaugeField>(lattice);
  gauge->set_random(1);
  const FermionAction& action = *settings.action;
  if (settings.kernel != Kernel::full && !action.has.even_odd) refuse_even_odd();
  Options words(options::dirac(), example_words(action, action.examples.benchmark, settings.ls));
  if (settings.compression == Compression::off) words.set("compression", "off");
  std::unique_ptr<DiracOperator> dirac =
      Quarks(words).operator_on(settings.has_fat_links() ? fattened(*gauge) : gauge);
  if (settings.has_fat_links()) dirac->set_role_links(gauge);
  return dirac;
}

Sites input_sites(Kernel kernel) { return kernel == Kernel::full ? Sites::all : Sites::odd; }
Sites output_sites(Kernel kernel) { return kernel == Kernel::hop ? Sites::even : input_sites(kernel); }

}  // namespace

Workload::Workload(Lattice& lattice, const WorkloadSettings& settings)
    : settings_(settings),
      dirac_(on_random_links(lattice, settings)),
      in_(lattice, dirac_->shape(settings.precision, input_sites(settings.kernel), settings.sources)),
      out_(lattice, in_.shape().on(output_sites(settings.kernel))) {
  const Field noise(lattice, in_.shape().in(Precision::f64));
  fill_gaussian(noise, 2);
  copy(in_, noise);
  apply();
  const Field back(lattice, in_.shape());
  apply(back, out_, Dagger::yes);
  // This checks |A x|^2 = x^dagger (A^dagger A x). The test is not trivial, because the adjoint reads other
  // links, or pairs them with other projectors.
  const Reals direct = norm2(out_);
  const Complexes around = FusedBlas().dot(in_, back).run()[0];
  const double tolerance = std::array{1e-11, 1e-5, 1e-3}[index_of(settings.precision)];
  for (int i = 0; i < settings.sources; ++i)
    if (!(std::abs(around[i] / direct[i] - 1.0) < tolerance))
      fail(Status::internal_error, "the benchmarked kernel gives a wrong result");
}

void Workload::apply(FieldSpan out, FieldView in, Dagger dagger) {
  if (settings_.kernel == Kernel::hop) {
    dirac_->even_odd().hop(out, in, dagger);
  } else {
    LinearOperator{*dirac_, full_or_schur(in.shape().sites), dagger}.apply(out, in);
  }
}

KernelRate Workload::measure(double budget) {
  if (settings_.solve != Solve::none) return measure_solve(budget);
  const Timed timed = timed_calls(lattice(), budget, [&] { apply(); });
  const Cost cost = dirac_->cost(settings_.kernel, out_.shape());
  const double outputs = static_cast<double>(volume(lattice().geometry().global)) * settings_.sources /
                         (settings_.kernel == Kernel::full ? 1 : 2);
  return {timed, cost.flops * outputs / timed.seconds / 1e9, cost.bytes * outputs / timed.seconds / 1e9};
}

KernelRate Workload::measure_solve(double budget) {
  const bool shifted = settings_.solve == Solve::multishift;
  SolverSettings settings;
  const bool whole = settings_.kernel == Kernel::full;
  settings.system =
      shifted ? (whole ? System::normal : System::schur_normal) : (whole ? System::full : System::schur);
  if (shifted && dirac_->skew_parts() != nullptr) settings.system = System::parity_normal;
  settings.method = settings_.solve == Solve::bicgstab ? Method::bicgstab : Method::cg;
  settings.precision = settings_.precision;
  const Field b(lattice(), dirac_->shape(Precision::f64, settings.sites(), shifted ? 1 : settings_.sources));
  fill_gaussian(b, 3);
  // The shifts are spaced like the poles of a rational approximation.
  std::vector<Field> x;
  std::vector<Solver::Shift> shifts;
  const int count = shifted ? 10 : 1;
  shifts.reserve(count);
  for (int i = 0; i < count; ++i)
    shifts.push_back({1e-3 * std::pow(3, i), settings.tolerance, x.emplace_back(lattice(), b.shape())});

  Solver solver(lattice());
  SolveReport report;
  const Timed timed = timed_calls(lattice(), budget, [&] {
    report =
        shifted ? solver.solve_shifts(*dirac_, settings, shifts, b) : solver.solve(*dirac_, settings, x[0], b);
  });
  report.require_converged();
  const Cost cost = dirac_->cost(settings_.kernel, b.shape().in(settings_.precision));
  const double gflops = report.work.flops / timed.seconds / 1e9;
  return {timed, gflops, gflops * cost.bytes / cost.flops};
}

}  // namespace ql
