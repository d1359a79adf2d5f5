#include "gauge/update/gauge_fixing.hpp"

#include <algorithm>
#include <cmath>

#include "gauge/folded_signs.hpp"
#include "gauge/paths.hpp"
#include "kernels/sites/site.hpp"
#include "lattice/blas/time_slices.hpp"

namespace ql {
namespace {

/// Theta is measured after so many iterations, because measuring it costs nearly as much as one of them.
constexpr int iterations_per_check = 10;

/// The step of a path that multiplies by g, and the one that multiplies by its adjoint.
constexpr int times_g = site_matrix(0), times_g_dagger = times_g ^ 1;

/// The paths that take the steps `before`, then a link in this direction, and then g^dagger at the link's end.
PathSum link_and_g_dagger(std::vector<int> before, int direction, const TimeBoundary& boundary) {
  before.push_back(direction);
  PathSum paths{{before}};
  paths.front().steps.push_back(times_g_dagger);
  // A Schroedinger-functional boundary on slice N has no site matrices, and its g is 1.
  if (direction == forward(time_axis) && boundary.ends_sf())
    paths.push_back({.steps = before, .ends = {.start = 0, .end = 1, .inside = 0}});
  return paths;
}

/// The search for g. It leaves the links as they are, so no rounding errors accumulate in them.
class GaugeSearch {
 public:
  GaugeSearch(const GaugeField& in, const GaugeFixing& settings);

  /// Iterates until theta meets the tolerance, or the iterations run out.
  GaugeFixingReport run();
  void require_converged(const GaugeFixingReport& report) const;

  MatrixField transformed_links() const;
  void copy_transformation_to(MatrixSpan out) const { copy_matrices(out, 0, field_, {axes, 1}); }

 private:
  using Measured = abi::MeasureGauge::Quantity;

  bool is_landau() const { return settings_.gauge == GaugeFixing::Gauge::landau; }
  int dimensions() const { return is_landau() ? axes : time_axis; }
  double overrelaxation() const;
  /// Restricts all further work to these time slices.
  void choose(const std::vector<int>& slices);
  /// Sets sums_ on the chosen slices.
  void sum_neighbours(Sites parity, const std::vector<PathSum>& paths);
  /// Returns the mean of a quantity on each of the chosen slices, and zero for the others.
  Reals measure(Measured quantity, const std::vector<PathSum>& paths);
  double functional();
  /// Updates g on the chosen slices so many times, and then reunitarises it.
  void iterate(int count, const std::vector<PathSum>& neighbours);

  Lattice& lattice_;
  GaugeFixing settings_;
  /// The time slices that are to be fixed, and those of them that have not yet met the tolerance.
  std::vector<int> slices_, unfinished_;
  /// Each site has its four links, and then g.
  MatrixField field_;
  MatrixField sums_;
  /// A byte for each time slice, and for each vector of either parity, that is 1 if it has a chosen site.
  Buffer chosen_slices_;
  std::array<Buffer, 2> chosen_vectors_;
};

GaugeSearch::GaugeSearch(const GaugeField& in, const GaugeFixing& settings)
    : lattice_(in.lattice()),
      settings_(settings),
      field_(lattice_, matrix_shape(axes + 1)),
      sums_(lattice_, matrix_shape(1)) {
  for (int t = 0; t < lattice_.geometry().global[time_axis]; ++t)
    if (settings.slice.value_or(t) == t) slices_.push_back(t);
  copy_matrices(field_, 0, in.links(), {});
  run_at_sites(field_, lattice_.backend().sites->start_gauge, {field_.data()});
}

double GaugeSearch::overrelaxation() const {
  // The best value for a Laplace equation has this form. The constant gave the fewest iterations on quenched
  // links.
  const Coord& dims = lattice_.geometry().global;
  const int extent = *std::max_element(dims.begin(), dims.begin() + dimensions());
  return settings_.overrelaxation.value_or(2 / (1 + 1.5 / extent));
}

void GaugeSearch::choose(const std::vector<int>& slices) {
  const abi::Memory& memory = *lattice_.backend().memory;
  lattice_.comm().together([&] {
    std::vector<std::uint8_t> of_slices(lattice_.geometry().global[time_axis]);
    for (const int t : slices) of_slices[t] = 1;
    chosen_slices_ = {memory, of_slices};
    for (const Sites parity : parities) {
      const abi::SiteMap map = lattice_.site_maps(Precision::f64).on_cpu(parity);
      std::vector<std::uint8_t> of_vectors(field_.vectors_per_parity());
      for (std::int64_t vector = 0; vector < std::ssize(of_vectors); ++vector)
        for (int lane = 0; lane < map.live_lanes; ++lane)
          of_vectors[vector] |= of_slices[kernels::Site(map, vector, lane).global(time_axis)];
      chosen_vectors_[static_cast<int>(parity)] = {memory, of_vectors};
    }
  });
}

void GaugeSearch::sum_neighbours(Sites parity, const std::vector<PathSum>& paths) {
  sum_paths(sums_[parity], field_, paths, {chosen_vectors_[static_cast<int>(parity)].as<std::uint8_t>(), 1});
}

Reals GaugeSearch::measure(Measured quantity, const std::vector<PathSum>& paths) {
  for (const Sites parity : parities) sum_neighbours(parity, paths);
  const Reduction terms(sums_, 1, Reduction::Kind::exact, Reduction::Terms::of_sites);
  const abi::MeasureGauge args{{field_.data(), sums_.data(), chosen_slices_.as<std::uint8_t>()}, quantity};
  const abi::SiteMap map = sums_.site_map();
  for_each_range(sums_, [&](int part, Range vectors) {
    lattice_.backend().sites->measure_gauge(args, map, terms.sums(part), vectors);
  });
  const SliceTable totals = slice_sums(terms, sums_);
  Reals means(totals.times());
  for (int t = 0; t < totals.times(); ++t)
    means[t] = totals(0, t) / static_cast<double>(abi::colours * lattice_.geometry().slice_volume());
  return means;
}

double GaugeSearch::functional() {
  PathSum leaving;
  for (int mu = 0; mu < dimensions(); ++mu)
    std::ranges::copy(link_and_g_dagger({}, forward(mu), lattice_.time_boundary()),
                      std::back_inserter(leaving));
  choose(slices_);
  const Reals traces = measure(Measured::trace, {leaving});
  const int missing = is_landau() && lattice_.time_boundary().ends_open() ? 1 : 0;
  return traces.sum() / static_cast<double>(dimensions() * std::ssize(slices_) - missing);
}

void GaugeSearch::iterate(int count, const std::vector<PathSum>& neighbours) {
  for (int iteration = 1; iteration <= count; ++iteration) {
    for (const Sites parity : parities) {
      sum_neighbours(parity, neighbours);
      run_at_sites(field_[parity], lattice_.backend().sites->relax_gauge,
                   {.sites = {field_[parity].data(), sums_[parity].data(), chosen_slices_.as<std::uint8_t>()},
                    .overrelaxation = overrelaxation(),
                    .reunitarises = iteration == count});
    }
    lattice_.allow_interrupt();
  }
}

GaugeFixingReport GaugeSearch::run() {
  // The part of the functional that depends on g(x) is Re tr g(x) K(x), where K is this sum.
  std::vector<PathSum> neighbours(1);
  for (int direction = 0; direction < 2 * dimensions(); ++direction)
    std::ranges::copy(link_and_g_dagger({}, direction, lattice_.time_boundary()),
                      std::back_inserter(neighbours.front()));

  unfinished_ = slices_;
  if (lattice_.time_boundary().starts_sf()) std::erase(unfinished_, 0);
  const auto counted = static_cast<double>(std::max<std::size_t>(unfinished_.size(), 1));
  choose(unfinished_);
  GaugeFixingReport report;
  Reals thetas(lattice_.geometry().global[time_axis]);
  while (true) {
    const Reals measured = measure(Measured::divergence, neighbours);
    for (const int t : unfinished_) thetas[t] = measured[t];
    report.theta = thetas.sum() / counted;
    const auto is_finished = [&](int t) {
      return (is_landau() ? report.theta : thetas[t]) <= settings_.tolerance;
    };
    if (std::erase_if(unfinished_, is_finished) > 0) choose(unfinished_);
    if (unfinished_.empty() || report.iterations == settings_.max_iterations || !std::isfinite(report.theta))
      break;
    if (report.iterations % (10 * iterations_per_check) == 0)
      lattice_.log()(LogLevel::progress, "gauge fixing: theta is {:.2e} after {} iterations", report.theta,
                     report.iterations);

    const int count = std::min(iterations_per_check, settings_.max_iterations - report.iterations);
    iterate(count, neighbours);
    report.iterations += count;
  }
  report.functional = functional();
  return report;
}

void GaugeSearch::require_converged(const GaugeFixingReport& report) const {
  if (unfinished_.empty()) return;
  fail(
      Status::not_converged,
      "{} gauge was not reached in {} iterations: theta is {:.2e}, and {}misses the tolerance {:g}; allow more "
      "iterations, or try another overrelaxation than {:.3f}",
      is_landau() ? "Landau" : "Coulomb", report.iterations, report.theta,
      is_landau() ? "" : fmt::format("the slice t={} ", unfinished_.front()), settings_.tolerance,
      overrelaxation());
}

MatrixField GaugeSearch::transformed_links() const {
  std::vector<PathSum> paths(axes);
  for (int mu = 0; mu < axes; ++mu)
    paths[mu] = link_and_g_dagger({times_g}, forward(mu), lattice_.time_boundary());
  MatrixField links(lattice_, matrix_shape(axes));
  sum_paths(links, field_, paths);
  return links;
}

void require_fixable(const GaugeField& in, const GaugeFixing& settings,
                     const std::optional<MatrixSpan>& transformation) {
  require_valid(settings);
  const int extent = in.lattice().geometry().global[time_axis];
  if (settings.slice && *settings.slice >= extent)
    refuse("the slice to be gauge-fixed is t={}, but the lattice ends at t={}", *settings.slice, extent - 1);
  if (transformation &&
      (&transformation->lattice() != &in.lattice() || transformation->shape() != matrix_shape(1)))
    refuse("a gauge transformation has one colour matrix at every site of its links' lattice");
  // With such signs in the links, the functional would have its maxima in another gauge.
  refuse_staggered_phases(in, "take them out before fixing the gauge, or name them in the layout");
  if (settings.gauge == GaugeFixing::Gauge::landau && holds_antiperiodic_sign(in))
    refuse(
        "the links in t hold an antiperiodic sign: take it out before fixing Landau gauge, or name it in the "
        "layout");
}

}  // namespace

void require_valid(const GaugeFixing& settings) {
  if (!(settings.tolerance > 0) || !std::isfinite(settings.tolerance))
    refuse("the tolerance of gauge fixing must be a positive number, not {}", settings.tolerance);
  if (settings.max_iterations < 0)
    refuse("gauge fixing cannot be limited to {} iterations", settings.max_iterations);
  if (const double omega = settings.overrelaxation.value_or(1); !(omega >= 1) || omega >= 2)
    refuse("the overrelaxation of gauge fixing must be at least 1 and less than 2, not {}", omega);
  if (!settings.slice) return;
  if (settings.gauge == GaugeFixing::Gauge::landau)
    refuse("Landau gauge ties all time slices together, so only Coulomb gauge can be fixed on one slice");
  if (*settings.slice < 0) refuse("the slice to be gauge-fixed is t={}, but t counts from 0", *settings.slice);
}

GaugeFixingReport fix_gauge(GaugeField& out, const GaugeField& in, const GaugeFixing& settings,
                            const std::optional<MatrixSpan>& transformation) {
  if (&out.lattice() != &in.lattice()) refuse("gauge fixing needs its two gauge fields on the same lattice");
  require_fixable(in, settings, transformation);
  GaugeSearch search(in, settings);
  const GaugeFixingReport report = search.run();
  out.import_links(search.transformed_links(), in.removed_phases());
  if (transformation) search.copy_transformation_to(*transformation);
  search.require_converged(report);
  return report;
}

GaugeFixingReport find_gauge_transformation(MatrixSpan transformation, const GaugeField& in,
                                            const GaugeFixing& settings) {
  require_fixable(in, settings, transformation);
  GaugeSearch search(in, settings);
  const GaugeFixingReport report = search.run();
  search.copy_transformation_to(transformation);
  search.require_converged(report);
  return report;
}

}  // namespace ql
