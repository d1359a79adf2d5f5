#include <cmath>
#include <numbers>

#include "kernels/sites/site.hpp"
#include "lattice/field/random.hpp"
#include "measure/flow_scales.hpp"
#include "measure/plateau.hpp"
#include "tests/support/catch.hpp"

using namespace ql;

namespace analysis_test {
namespace {

/// Gaussian numbers of unit variance, each of which keeps the share `memory` of the one before.
class Noise {
 public:
  Noise(std::uint64_t seed, double memory)
      : random_(random_stream(seed, RandomUse::gaussian_field), 0), memory_(memory), last_(fresh()) {}

  double next() { return last_ = memory_ * last_ + std::sqrt(1 - memory_ * memory_) * fresh(); }

 private:
  double fresh() { return std::numbers::sqrt2 * random_.gaussian().re; }

  kernels::SiteRandom random_;
  double memory_, last_;
};

constexpr double ground_state = 0.5;
constexpr TimeReach long_reach{19, false};

/// Decaying correlators, whose relative noise is a random walk in t and has the autocorrelation time 3/2. Most
/// of each step is common to all t, so the effective masses are strongly correlated.
Samples decays(std::uint64_t seed, int count, double excited, double noise_growth = 0) {
  std::vector<Noise> noises;
  for (int t = 0; t <= long_reach.last + 1; ++t) noises.emplace_back(100 * seed + t, 0.5);
  Samples samples(count);
  for (std::vector<double>& sample : samples) {
    const double common = noises.back().next();
    double walk = 0;
    for (int t = 0; t <= long_reach.last; ++t) {
      walk += 0.01 * std::exp(noise_growth * t) * (common + noises[t].next());
      sample.push_back(std::exp(-ground_state * t) * (1 + excited * std::exp(-0.7 * t)) * (1 + walk));
    }
  }
  return samples;
}

Plateau required(const std::optional<Plateau>& plateau) {
  REQUIRE(plateau);
  return plateau.value_or(Plateau{});
}

}  // namespace

TEST_CASE("the error of a function of means allows for their correlation and autocorrelation", "[measure]") {
  // The large noise that a and b share cancels in log(a / b), and leaves 0.1 times the slow one.
  constexpr int count = 20000;
  Noise shared(1, 0);
  Noise slow(2, 0.8);
  Samples samples(count);
  for (std::vector<double>& sample : samples) {
    const double b = 1 + shared.next();
    sample = {3 * (b + 0.1 * slow.next()), b};
  }
  const Estimate found =
      derive(samples,
             [](const std::vector<double>& means) { return std::vector{std::log(means[0] / means[1])}; })[0]
          .estimate();
  constexpr double tau = 4.5;
  const double error = 0.1 * std::sqrt(2 * tau / count);
  CHECK(std::abs(found.mean - std::log(3)) < 3 * error);
  CHECK(std::abs(found.error / error - 1) < 0.1);
  CHECK(std::abs(found.tau - tau) < 3 * found.tau_error);
}

TEST_CASE("a few configurations give the error of independent ones and no tau, and one gives no error",
          "[measure]") {
  const Estimate few = means_of({{1}, {2}, {6}})[0].estimate();
  CHECK(few.mean == 3);
  CHECK(std::abs(few.error - std::sqrt(14.0 / 6)) < 1e-14);
  CHECK(std::isnan(few.tau));
  const Estimate one = means_of({{4}})[0].estimate();
  CHECK(one.mean == 4);
  CHECK(std::isnan(one.error));
  // Without the last configuration the mean is negative.
  const auto root = [](const std::vector<double>& means) { return std::vector{std::sqrt(means[0])}; };
  const Estimate fragile = derive({{-1}, {-1}, {14}}, root)[0].estimate();
  CHECK(fragile.mean == 2);
  CHECK(std::isnan(fragile.error));
}

TEST_CASE("a chain that is too short for its tau still gets more than the error of independent samples",
          "[measure]") {
  std::vector<double> samples(60);
  for (int i = 0; i < std::ssize(samples); ++i) samples[i] = std::sin(0.15 * i);
  const Estimate found = estimate_at_least(samples);
  CHECK(std::isnan(found.tau));
  CHECK(found.error > 2 * estimate_independent(samples).error);
}

TEST_CASE("a single state gives its masses at every t", "[measure]") {
  constexpr int extent = 12;
  constexpr double mass = 0.4;
  constexpr double quark_mass = 0.03;
  constexpr double ca = -0.08;
  constexpr TimeReach reach{extent / 2, true};
  Samples pion(1), a4_p(1), midpoint(1), baryon(1);
  for (int t = 0; t < extent; ++t) {
    const double from_middle = t - extent / 2.0;
    // The terms with the wrong symmetry must drop out.
    pion[0].push_back(std::cosh(mass * from_middle) + 0.1 * std::sin(2 * std::numbers::pi * t / extent));
    a4_p[0].push_back(2 * quark_mass * std::sinh(mass * from_middle) / std::sinh(mass) +
                      0.01 * std::abs(from_middle));
    midpoint[0].push_back(0.002 * std::cosh(mass * from_middle));
    baryon[0].push_back(std::exp(-3 * mass * t));
  }
  for (int t = 0; t < reach.last; ++t) {
    CAPTURE(t);
    CHECK(std::abs(meson_masses(pion, reach).masses[t].value - mass) < 1e-12);
    CHECK(std::abs(baryon_masses(baryon, reach).masses[t].value - 3 * mass) < 1e-12);
    CHECK(std::abs(meson_masses(baryon, {extent - 1, false}).masses[t].value - 3 * mass) < 1e-12);
    CHECK(std::abs(residual_masses(midpoint, pion, reach).masses[t].value - 0.002) < 1e-15);
    // Folding removes a4_p(0), which is a contact term.
    if (t < 2) continue;
    const double expected = quark_mass + ca * (std::cosh(mass) - 1);
    CHECK(std::abs(pcac_masses(a4_p, pion, ca, reach).masses[t].value - expected) < 1e-14);
  }
  const Plateau single = required(fit_plateau(meson_masses(pion, reach), {2, 5}));
  CHECK(std::abs(single.mass.value - mass) < 1e-12);
  CHECK(std::isnan(single.mass.estimate().error));
  CHECK(std::isnan(single.chi2));
  CHECK_FALSE(find_plateau(meson_masses(pion, reach)));
  CHECK_FALSE(fit_plateau(pcac_masses(a4_p, pion, ca, reach), {0, 3}));
}

TEST_CASE("fits scatter by their errors, and their chi^2 is the expected one", "[measure]") {
  constexpr int ensembles = 100;
  double squared_pulls = 0, chi2 = 0, expected_chi2 = 0;
  for (int seed = 0; seed < ensembles; ++seed) {
    const Plateau fit = required(fit_plateau(baryon_masses(decays(seed, 300, 0), long_reach), {2, 10}));
    squared_pulls += std::pow((fit.mass.value - ground_state) / fit.mass.estimate().error, 2);
    chi2 += fit.chi2;
    expected_chi2 += fit.expected_chi2;
  }
  CHECK(std::abs(std::sqrt(squared_pulls / ensembles) - 1) < 0.2);
  CHECK(std::abs(chi2 / expected_chi2 - 1) < 0.15);
  // Half of each point's variance is common to all nine, and does not enter the residuals.
  CHECK(std::abs(expected_chi2 / ensembles - 4) < 0.3);
}

TEST_CASE("the automatic range avoids excited states and noise", "[measure]") {
  constexpr int ensembles = 60;
  const double noise_growth = GENERATE(0.0, 0.35);
  double pulls = 0, squared_pulls = 0;
  for (int seed = 0; seed < ensembles; ++seed) {
    const MassCurve curve = baryon_masses(decays(seed, 200, 1, noise_growth), long_reach);
    const Plateau fit = required(find_plateau(curve));
    CHECK((curve.noise_from < long_reach.last) == (noise_growth > 0));
    CHECK(fit.range.last < curve.noise_from);
    const double pull = (fit.mass.value - ground_state) / fit.mass.estimate().error;
    pulls += pull;
    squared_pulls += pull * pull;
  }
  CHECK(std::abs(pulls / ensembles) < 0.5);
  CHECK(std::sqrt(squared_pulls / ensembles) < 1.4);
}

TEST_CASE("a curve that keeps falling has no plateau, and a fit to it has a large chi^2", "[measure]") {
  const MassCurve curve = baryon_masses(decays(1, 200, 1), {6, false});
  CHECK_FALSE(find_plateau(curve));
  const Plateau forced = required(fit_plateau(curve, {1, 5}));
  CHECK(forced.chi2 > 100 * forced.expected_chi2);
}

TEST_CASE("an ensemble's t0 and w0 are those of its mean curve", "[measure]") {
  // With t^2 E = a t, both t0 and w0^2 are 0.3 / a. The mean of each curve's t0 would be 0.3 * 4 / 3.
  constexpr int count = 10;
  std::vector<std::vector<FlowPoint>> curves(count);
  for (int i = 0; i < count; ++i)
    for (int step = 1; step < 40 + i; ++step)
      curves[i].push_back({0.02 * step, {(i % 2 == 0 ? 0.5 : 1.5) / (0.02 * step), 0}});
  const FlowScales found = flow_scales(curves);
  CHECK(found.energies.size() == 39);
  CHECK(std::abs(found.t0.value - 0.3) < 1e-12);
  CHECK(std::abs(found.w0.value - std::sqrt(0.3)) < 1e-12);
  const double error_of_a = 0.5 / std::sqrt(count - 1);
  CHECK(std::abs(found.t0.estimate().error / (0.3 * error_of_a) - 1) < 0.01);
  CHECK(std::abs(found.w0.estimate().error / (std::sqrt(0.3) * error_of_a / 2) - 1) < 0.01);
  curves[3].resize(10);
  CHECK(std::isnan(flow_scales(curves).t0.value));
}

}  // namespace analysis_test
