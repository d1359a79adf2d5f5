#include <cmath>
#include <numbers>
#include <numeric>

#include "kernels/sites/site.hpp"
#include "measure/condensate.hpp"
#include "measure/statistics.hpp"
#include "operators/wilson/wilson_operator.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"

using namespace ql;
using namespace ql::test;

TEST_CASE("errors allow for a known autocorrelation", "[measure]") {
  const double memory = GENERATE(0.0, 0.5, 0.9);
  kernels::SiteRandom random(random_stream(1, RandomUse::gaussian_field), 0);
  std::vector<double> samples{0};
  while (samples.size() < 40000) samples.push_back(memory * samples.back() + random.gaussian().re);
  const Estimate found = estimate(samples);
  const double tau = (1 + memory) / (2 * (1 - memory));
  CHECK(found.tau_error < 0.1 * tau);
  CHECK(std::abs(found.tau - tau) < 3 * found.tau_error);
  CHECK(std::abs(found.error / std::sqrt(tau / (1 - memory * memory) / 40000) - 1) < 0.1);
}

TEST_CASE("observables are reweighted, with the error of a ratio of means", "[measure]") {
  // The weight exp(x) moves the mean of a unit Gaussian x to 1, and the variance of each sample becomes 2e.
  constexpr int rows = 40000;
  kernels::SiteRandom random(random_stream(2, RandomUse::gaussian_field), 0);
  History history;
  for (int row = 0; row < rows; ++row) {
    const double x = std::numbers::sqrt2 * random.gaussian().re;
    history.append({{"plaquette", x}, {"iterations", x}, {"weight_light", std::exp(x)}, {"sign", row % 2}});
  }
  const std::vector<NamedEstimate> all = summarise(history, 0);
  const double error = std::sqrt(2 * std::numbers::e / rows);
  CHECK(std::abs(all[0].estimate.mean - 1) < 3 * error);
  CHECK(std::abs(all[0].estimate.error / error - 1) < 0.25);
  CHECK(std::abs(all[1].estimate.mean) < 3 * all[1].estimate.error);
  const History with_signs = History::from_csv("plaquette,sign\n1,1\n2,1\n4,-1\n");
  CHECK(std::abs(summarise(with_signs, 0)[0].estimate.mean - (1 + 2 - 4)) < 1e-14);
}

TEST_CASE("a series that is too short, drifts or never changes has a mean and no error", "[measure]") {
  std::vector<double> drift(4000);
  std::iota(drift.begin(), drift.end(), 0);
  for (const std::vector<double>& samples :
       {std::vector{0.1}, std::vector{0.3, 0.1, 0.4, 0.2}, std::vector(90, 0.38), drift}) {
    const Estimate found = estimate(samples);
    CHECK(std::abs(found.mean * static_cast<double>(samples.size()) /
                       std::reduce(samples.begin(), samples.end()) -
                   1) < 1e-14);
    CHECK(std::isnan(found.error));
  }
}

TEST_CASE("a last line that is cut within its last number is left out, and a whole one without its end is not",
          "[measure]") {
  const std::string text = "update,condensate\n1,1.2345678901234567e-05\n2,1.3345678901234567e-05\n";
  const std::string last = "3,1.4345678901234567e-05";
  CHECK(History::from_csv(text + last).size() == 3);
  for (std::size_t kept = 1; kept < last.size(); ++kept) {
    CAPTURE(kept);
    CHECK(History::from_csv(text + last.substr(0, kept)).size() == 2);
  }
}

TEST_CASE("a log without the column shows forced trajectories by their impossible acceptance", "[measure]") {
  CHECK(forced_updates(History::from_csv("update,delta_h,accepted\n1,80,1\n2,30,1\n3,0.5,1\n4,30,0\n")) == 2);
  History gentle;
  for (int update = 1; update <= 30; ++update)
    gentle.append({{"update", update}, {"delta_h", 0.1}, {"accepted", 1}});
  CHECK(forced_updates(gentle) == usual_thermalise);
}

TEST_CASE("a log keeps every digit, and is read as a spreadsheet or a killed job leaves it", "[measure]") {
  History history;
  history.append({{"update", 1}, {"plaquette", 1.0 / 3}});
  history.append({{"plaquette", -2e-300}, {"update", 2}});
  const std::string text = history.csv();
  CHECK(text == "update,plaquette\n1,0.3333333333333333\n2,-2e-300\n");
  for (const std::string& form :
       {text, text + "\n\n", text + "3",
        std::string("\xEF\xBB\xBF\"update\", \"plaquette\"\r\n1,0.3333333333333333\r\n\"2\",-2E-300"),
        std::string("Update;Plaquette;\r1;0.3333333333333333;\r;;\r2;-2e-300;\r")}) {
    CHECK(History::begins(form));
    CHECK(History::from_csv(form).csv() == text);
  }
  REQUIRE_ERROR(QL_BAD_FILE, "line 4 has 1 values", History::from_csv(text + "3\n4,1\n"));
  REQUIRE_ERROR(QL_BAD_FILE, "'high' for plaquette", History::from_csv(text + "3,high\n"));
}

TEST_CASE("the condensate of free quarks is the sum over momenta", "[measure]") {
  constexpr Coord dims{4, 4, 4, 4};
  constexpr double mass = 0.3;
  double expected = 0;
  for (std::int64_t mode = 0; mode < volume(dims); ++mode) {
    double even = mass;
    double odd = 0;
    for (int mu = 0; mu < axes; ++mu) {
      const double p =
          std::numbers::pi * (2 * lexical_coord(mode, dims)[mu] + (mu == time_axis ? 1 : 0)) / dims[mu];
      even += 1 - std::cos(p);
      odd += std::pow(std::sin(p), 2);
    }
    expected += even / (even * even + odd) / static_cast<double>(volume(dims));
  }
  Lattice lattice(dims);
  const auto gauge = std::make_shared<GaugeField>(lattice);
  gauge->set_unit();
  WilsonOperator dirac(gauge, {4 + mass, 0.5, {}, {1, 1, 1, -1}});
  Solver solver(lattice);
  const Estimate found = estimate_independent(condensate_samples(solver, dirac, {}, {30, 1, 0}));
  CHECK(found.error < 0.003 * expected);
  CHECK(std::abs(found.mean - expected) < 3.5 * found.error);
}
