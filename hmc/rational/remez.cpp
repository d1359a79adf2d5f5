// The relative error of the best function P / Q with n poles takes its largest value at 2n + 2 points, with
// alternating signs. Each round solves for the function that does so on some trial points, and then moves the
// points to the extrema of its error.
//
// Only the linear system needs many digits. The coefficients of P and Q are all positive, so their values on
// the positive axis lose no digits in ordinary arithmetic.
#include "hmc/rational/remez.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <cmath>
#include <numbers>

#include "base/error.hpp"

namespace ql {
namespace {

using Wide = boost::multiprecision::cpp_bin_float_100;
using Real = long double;
using Polynomial = std::vector<Wide>;

/// Solves a system whose last column is its right-hand side, by Gauss's elimination with pivoting.
std::vector<Wide> solution_of(std::vector<std::vector<Wide>> rows) {
  const std::size_t n = rows.size();
  for (std::size_t k = 0; k < n; ++k) {
    std::swap(rows[k], *std::ranges::max_element(rows.begin() + static_cast<std::ptrdiff_t>(k), rows.end(), {},
                                                 [&](const std::vector<Wide>& row) { return abs(row[k]); }));
    for (std::size_t i = k + 1; i < n; ++i) {
      const Wide factor = rows[i][k] / rows[k][k];
      for (std::size_t j = k + 1; j <= n; ++j) rows[i][j] -= factor * rows[k][j];
    }
  }
  std::vector<Wide> x(n);
  for (std::size_t k = n; k-- > 0;) {
    for (std::size_t j = k + 1; j < n; ++j) rows[k][n] -= rows[k][j] * x[j];
    x[k] = rows[k][n] / rows[k][k];
  }
  return x;
}

template <class Number>
Number value_of(const std::vector<Number>& polynomial, const Number& x) {
  Number sum = 0;
  for (auto coefficient = polynomial.rbegin(); coefficient != polynomial.rend(); ++coefficient)
    sum = sum * x + *coefficient;
  return sum;
}

/// Returns minus the roots, which must all be real and negative. Newton's method descends to the largest one
/// without passing it, and that one is then divided out.
std::vector<double> negated_roots(Polynomial polynomial) {
  std::vector<double> roots;
  for (Wide x = 0; polynomial.size() > 1;) {
    Polynomial quotient(polynomial.size() - 1);
    constexpr int most_steps = 200;
    for (int step = 0; step < most_steps; ++step) {
      Wide rest = polynomial.back();
      for (std::size_t k = quotient.size(); k-- > 0;) rest = (quotient[k] = rest) * x + polynomial[k];
      const Wide change = rest / value_of(quotient, x);
      if (abs(change) <= 1e-60 * abs(x)) break;
      x -= change;
    }
    roots.push_back(-static_cast<double>(x));
    polynomial = quotient;
  }
  return roots;
}

/// The extrema of the error for the power -1/2, which are near those for any other. Their density in u = ln x
/// is (cosh reach - cosh u)^(-1/2). With u = reach sin(angle), it is finite at the ends too.
std::vector<Real> zolotarev_extrema(Real reach, int count) {
  constexpr int cells = 4000;
  const auto place = [&](Real cell) { return std::numbers::pi_v<Real> * (cell / cells - 0.5L); };
  std::vector<Real> below{0};
  for (int cell = 0; cell < cells; ++cell) {
    const Real angle = place(cell + 0.5L);
    below.push_back(below.back() +
                    std::cos(angle) / std::sqrt(std::cosh(reach) - std::cosh(reach * std::sin(angle))));
  }
  std::vector<Real> points(count, reach);
  for (int i = 0; i + 1 < count; ++i)
    points[i] *=
        std::sin(place(std::ranges::lower_bound(below, below.back() * i / (count - 1)) - below.begin()));
  return points;
}

/// The fit of x^power for |ln x| up to `reach`. Points are given by their logarithms.
class Remez {
 public:
  Remez(Real power, Real reach, int poles)
      : power_(power), poles_(poles), points_(zolotarev_extrema(reach, 2 * poles + 2)) {
    // The equations for the level have several solutions, and all but one have a pole within the range. A
    // function that interpolates the power has none there, and lies near that one.
    std::vector<std::vector<Wide>> rows;
    for (std::size_t i = 1; i < points_.size(); ++i)
      rows.push_back(equation((points_[i - 1] + points_[i]) / 2, 1));
    take(solution_of(std::move(rows)));
  }

  /// Returns the largest error, once the extrema agree to a hundredth.
  Real converge() {
    constexpr int most_rounds = 30;
    Real largest = HUGE_VALL;
    for (int round = 0; round < most_rounds; ++round) {
      level();
      largest = exchange();
      if (largest < 1.01L * std::abs(level_)) break;
    }
    return largest;
  }

  RationalFunction function() const {
    return {static_cast<double>(p_.back() / q_.back()), negated_roots(p_), negated_roots(q_)};
  }

 private:
  Real error(Real point) const {
    const Real x = std::exp(point);
    return value_of(short_p_, x) / value_of(short_q_, x) / std::pow(x, power_) - 1;
  }

  /// The equation P = factor x^power Q for the coefficients of P and Q, with Q(0) = 1.
  std::vector<Wide> equation(Real point, const Wide& factor) const {
    const Real x = std::exp(point);
    const Wide wanted = factor * std::pow(x, power_);
    // Pivoting compares the equations, so each is divided by a guess of the size of its terms.
    Wide size = wanted;
    for (int k = 0; k < poles_; ++k) size *= 1 + std::exp(point - points_[2 * k + 1]);
    std::vector<Wide> row{1 / size};
    for (int k = 0; k < poles_; ++k) row.push_back(row.back() * x);
    for (int k = 1; k <= poles_; ++k) row.push_back(-wanted * row[k]);
    row.push_back(wanted * row[0]);
    return row;
  }

  void take(const std::vector<Wide>& coefficients) {
    p_.assign(coefficients.begin(), coefficients.begin() + poles_ + 1);
    q_.assign(coefficients.begin() + poles_, coefficients.begin() + std::ptrdiff_t{2} * poles_ + 1);
    q_[0] = 1;
  }

  /// Makes P = (1 +- level) x^power Q on the points, by Newton's method.
  void level() {
    constexpr int passes = 2;
    for (int pass = 0; pass < passes; ++pass) {
      std::vector<std::vector<Wide>> rows;
      for (const Real point : points_) {
        const Real x = std::exp(point);
        const int sign = rows.size() % 2 == 0 ? 1 : -1;
        std::vector<Wide>& row = rows.emplace_back(equation(point, 1 + sign * Wide(level_)));
        row.insert(row.end() - 1, -sign * std::pow(x, power_) * row[0] * value_of(q_, Wide(x)));
      }
      const std::vector<Wide> unknowns = solution_of(std::move(rows));
      take(unknowns);
      level_ += static_cast<Real>(unknowns.back());
    }
    short_p_ = std::vector<Real>(p_.begin(), p_.end());
    short_q_ = std::vector<Real>(q_.begin(), q_.end());
  }

  /// Moves each inner point to the extremum between the zeros of the error beside it, and returns the largest
  /// error.
  Real exchange() {
    std::vector<Real> zeros;
    for (std::size_t i = 1; i < points_.size(); ++i) {
      Real low = points_[i - 1];
      Real high = points_[i];
      const bool starts_above = error(low) > 0;
      constexpr int halvings = 12;
      for (int k = 0; k < halvings; ++k)
        ((error((low + high) / 2) > 0) == starts_above ? low : high) = (low + high) / 2;
      zeros.push_back(low);
    }
    constexpr int bits = 16;
    for (std::size_t i = 1; i < zeros.size(); ++i)
      points_[i] = boost::math::tools::brent_find_minima([&](Real point) { return -std::abs(error(point)); },
                                                         zeros[i - 1], zeros[i], bits)
                       .first;
    Real largest = 0;
    for (const Real point : points_)
      if (const Real size = std::abs(error(point)); !(size <= largest)) largest = size;
    return largest;
  }

  Real power_;
  int poles_;
  std::vector<Real> points_;
  Polynomial p_, q_;
  std::vector<Real> short_p_, short_q_;
  Real level_ = 0;
};

}  // namespace

RationalFunction power_fit(double power, double least, double most, double accuracy) {
  ensure(power != 0 && std::abs(power) < 1, "a fit is for a power between -1 and 1");
  if (!(least > 1e-30 * most)) refuse_range(accuracy, least, most);
  // A very narrow range would leave an error that is lost in rounding.
  const double reach = std::max(std::log(most / least) / 2, 0.1);
  const double middle = std::sqrt(least * most);
  // The error with n poles is near size exp(-fall (2 n + 1)).
  const double size = 4 * std::sin(std::numbers::pi * std::abs(power));
  const double fall = std::norm(std::numbers::pi) / (2 * reach + std::log(16.0));
  const int estimate = static_cast<int>((std::log(size / accuracy) / fall - 1) / 2);
  const int most_tried = std::min(std::max(estimate, 1) + 4, most_poles);
  for (int poles = reach < 1 ? 1 : std::max(estimate, 1); poles <= most_tried; ++poles) {
    Remez fit(power, reach, poles);
    if (!(fit.converge() <= accuracy)) continue;
    RationalFunction found = fit.function();
    found.scale *= std::pow(middle, power);
    for (std::vector<double>* roots : {&found.zeros, &found.poles})
      for (double& root : *roots) root *= middle;
    return found;
  }
  refuse_range(accuracy, least, most);
}

}  // namespace ql
