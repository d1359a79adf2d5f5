#include "gauge/update/heat_bath.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "gauge/colour_matrix.hpp"
#include "gauge/paths.hpp"
#include "lattice/field/random.hpp"

namespace ql {
namespace {

using Complex = std::complex<double>;
constexpr double two_pi = 2 * std::numbers::pi;

/// The SU(2) matrix [[a, b], [-b*, a*]].
struct Su2 {
  Complex a, b;

  Su2 adjoint() const { return {std::conj(a), -b}; }
  Su2 operator*(const Su2& o) const { return {a * o.a - b * std::conj(o.b), a * o.b + b * std::conj(o.a)}; }
};

/// Draws h0 with weight sqrt(1 - h0^2) exp(alpha h0).
double draw_real_part(double alpha, SiteRandom& random) {
  while (alpha >= 1) {
    // This is the method of Kennedy and Pendleton.
    const double first = std::log(random.uniform());
    const double cosine = std::cos(two_pi * random.uniform());
    const double deficit = -(first + cosine * cosine * std::log(random.uniform())) / alpha;
    const double accept = random.uniform();
    if (accept * accept <= 1 - deficit / 2) return 1 - deficit;
  }
  while (true) {
    // This is Creutz's method, which is more efficient at small alpha.
    const double u = random.uniform();
    const double h0 = alpha > 1e-100 ? std::log1p(u * std::expm1(2 * alpha)) / alpha - 1 : 2 * u - 1;
    const double accept = random.uniform();
    if (accept * accept <= 1 - h0 * h0) return h0;
  }
}

Su2 draw_su2(double alpha, SiteRandom& random) {
  const double h0 = draw_real_part(alpha, random);
  const double length = std::sqrt(1 - h0 * h0);
  const double cosine = 2 * random.uniform() - 1;
  return {{h0, length * cosine},
          std::polar(length * std::sqrt(1 - cosine * cosine), two_pi * random.uniform())};
}

/// Multiplies u by rotation(v, k) in each SU(2) subgroup. The subgroup's part of the product u * staple is k v,
/// with v in SU(2) and k >= 0.
template <class Rotation>
void update_link(ColourMatrix& u, const ColourMatrix& staple, const Rotation& rotation) {
  const auto w = [&](int row, int column) {
    Complex sum = u[row][0] * staple[0][column];
    for (int c = 1; c < abi::colours; ++c) sum += u[row][c] * staple[c][column];
    return sum;
  };
  for (int gap = 1; gap < abi::colours; ++gap)
    for (int i = 0, j = gap; j < abi::colours; ++i, ++j) {
      const Complex a = (w(i, i) + std::conj(w(j, j))) / 2.0;
      const Complex b = (w(i, j) - std::conj(w(j, i))) / 2.0;
      const double k = std::sqrt(std::norm(a) + std::norm(b));
      const Su2 g = rotation(k > 0 ? Su2{a / k, b / k} : Su2{1, 0}, k);
      for (int c = 0; c < abi::colours; ++c) {
        const Complex upper = g.a * u[i][c] + g.b * u[j][c];
        u[j][c] = std::conj(g.a) * u[j][c] - std::conj(g.b) * u[i][c];
        u[i][c] = upper;
      }
    }
}

constexpr int rectangle_classes = 4;

/// Links along mu on sites of one parity share no rectangle if their sites have the same class.
int class_of(const Geometry& geometry, const Coord& local_site, int mu) {
  int sum = 0;
  for (int nu = 0; nu < axes; ++nu) {
    // Each coordinate gets a label that differs from those one and two sites away, also across the boundary.
    // The labels run in cycles of four, which end with two cycles of three if 4 does not divide the extent.
    const int x = local_site[nu] + geometry.origin[nu];
    const int in_fours = geometry.global[nu] - (geometry.global[nu] % 4 == 0 ? 0 : 6);
    if (nu != mu) sum += x < in_fours ? x % 4 : (x - in_fours) % 3;
  }
  return sum % rectangle_classes;
}

/// Calls update(link, its staples, site, mu) on every link. Links are updated in parallel only if they share no
/// loop of the action.
template <class Update>
void sweep(FieldSpan links, const GaugeAction& action, const Update& update) {
  const Field all_staples(links.lattice(), matrix_shape(1));
  const int classes = action.c1 != 0 ? rectangle_classes : 1;
  for (int mu = 0; mu < axes; ++mu)
    for (const Sites parity : parities)
      for (int turn = 0; turn < classes; ++turn) {
        sum_paths(all_staples[parity], links, {action.staples_of(mu)});
        const CpuAccess<double> link(links[parity]);
        const CpuAccess<const double> staple(all_staples[parity]);
        for_each_site(links[parity], [&](const Site& site) {
          if (classes > 1 && class_of(links.lattice().geometry(), site.x, mu) != turn) return;
          ColourMatrix u = matrix_from(link(site), mu);
          update(u, matrix_from(staple(site), 0), site, mu);
          set_matrix(link(site), mu, u);
        });
      }
}

}  // namespace

void require_local_updates(const GaugeAction& action, const Coord& dims) {
  if (action.c1 != 0 && std::ranges::min(dims) < 4)
    refuse("the heat-bath of an action with rectangles needs extents of at least 4, not {}",
           extents_text(dims));
}

void overrelax(FieldSpan links, const GaugeAction& action) {
  sweep(links, action, [](ColourMatrix& u, const ColourMatrix& staple, const Site&, int) {
    update_link(u, staple, [](const Su2& v, double) { return v.adjoint() * v.adjoint(); });
  });
}

void heat_bath_update(GaugeField& gauge, const HeatBathSettings& settings, std::uint64_t earlier) {
  const Geometry& geometry = gauge.lattice().geometry();
  gauge.evolve([&](FieldSpan links) {
    sweep(links, settings.action, [&](ColourMatrix& u, const ColourMatrix& staple, const Site& site, int mu) {
      SiteRandom random(settings.seed, RandomUse::heat_bath, geometry.global_index(site.x),
                        earlier * axes + mu);
      update_link(u, staple, [&](const Su2& v, double k) {
        return draw_su2(2 * settings.action.beta * k / abi::colours, random) * v.adjoint();
      });
    });
    for (int i = 0; i < settings.overrelaxation; ++i) overrelax(links, settings.action);
  });
}

void run_heat_bath(GaugeField& gauge, const HeatBathSettings& settings) {
  require_local_updates(settings.action, gauge.lattice().geometry().global);
  if (!gauge.has_links()) gauge.set_unit();
  // An import resets the count of updates. Without the lineage in the seed, a loop of imports and updates would
  // reuse the same random numbers.
  HeatBathSettings own = settings;
  own.seed ^= gauge.lineage();
  for (int update = 1; update <= settings.updates; ++update) {
    heat_bath_update(gauge, own, gauge.evolutions());
    gauge.lattice().log()(LogLevel::progress, "heat-bath update {} of {}", update, settings.updates);
  }
}

}  // namespace ql
