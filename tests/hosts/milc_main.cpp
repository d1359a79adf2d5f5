// A stand-in for MILC: four tastes of HISQ with the plaquette action, through the functions that MILC calls.
#include <quda_milc_interface.h>

#include <algorithm>
#include <cstring>

#include "tests/hosts/stand_in.hpp"

using namespace stand_in;

namespace {

constexpr int in_doubles = 2;
constexpr double mass = 0.3, beta = 5;
constexpr std::array first_weights{1.0 / 8, 0.0, -1.0 / 16, 1.0 / 64, -1.0 / 384, 0.0};
constexpr std::array second_weights{1.0, -1.0 / 24, -1.0 / 16, 1.0 / 64, -1.0 / 384, -1.0 / 8};

/// MILC's anti_hermitmat has nine reals and a spare one.
using Momenta = std::array<std::array<double, 10>, 4>;
struct Site {
  double other_members;
  std::array<Matrix, 4> links;
  Momenta momenta;
};

/// MILC's directions are x, y, z and t.
int axis_of(int direction) { return (direction + 1) % 4; }

struct Milc {
  Numbers whole(const Numbers& array) const {
    return Run::gathered(array.data(), order, static_cast<int>(array.size() / order.size()));
  }
  Numbers array(const Numbers& field) const {
    Numbers own(field.size() / run->ranks);
    Run::scatter(own.data(), field, order);
    return own;
  }
  Links whole_links(const Numbers& array) const {
    const Numbers all = whole(array);
    Links links(volume);
    for (std::size_t k = 0; k < all.size(); ++k)
      links[k / 36][axis_of(static_cast<int>(k / 9 % 4))][k % 9] = all[k];
    return links;
  }

  Numbers dslash(const Numbers& in) const {
    Numbers out(in.size());
    for (const int steps : {1, 3}) {
      const Links links = whole_links(steps == 1 ? fat : naik);
      for (int site = 0; site < volume; ++site)
        for (int axis = 0; axis < 4; ++axis) {
          const int ahead = neighbour(site, axis, steps);
          const int behind = neighbour(site, axis, -steps);
          const Matrix back = dagger(links[behind][axis]);
          for (int k = 0; k < 9; ++k)
            out[3 * site + k / 3] +=
                links[site][axis][k] * in[3 * ahead + k % 3] - back[k] * in[3 * behind + k % 3];
        }
    }
    return (run->is("mismatch") ? 0.5 : 1) * out;
  }

  void load_links() {
    thin.clear();
    for (const Site& site : sites)
      for (const Matrix& link : site.links) thin.insert(thin.end(), link.begin(), link.end());
    Numbers unitary = fat = naik = thin;
    qudaLoadUnitarizedLink(in_doubles, {}, first_weights.data(), thin.data(), nullptr, unitary.data());
    qudaLoadKSLink(in_doubles, {}, second_weights.data(), unitary.data(), fat.data(), naik.data());
  }

  /// Solves on the even sites.
  Numbers solve(const Numbers& b) const {
    Numbers source = array(b);
    Numbers x(source.size());
    std::array<double, 2> residuals{};
    int iterations = 0;
    qudaInvert(in_doubles, in_doubles, mass, {1000, QUDA_EVEN_PARITY, 0, 0, 1}, 1e-12, 0, fat.data(),
               naik.data(), source.data(), x.data(), residuals.data(), &residuals[1], &iterations);
    return whole(x);
  }

  QudaMILCSiteArg_t arguments() {
    return {sites.data(), nullptr, offsetof(Site, links), nullptr, offsetof(Site, momenta), sizeof(Site)};
  }

  const Run* run = nullptr;
  /// The sites in MILC's order.
  std::vector<int> order;
  std::vector<Site> sites;
  Numbers thin, fat, naik;
};

Milc& milc() {
  static Milc kept;
  return kept;
}

void start(const Run& run) {
  Milc& own = milc();
  own.run = &run;
  for (const int parity : {0, 1}) {
    std::vector<int> half = run.sites_of(run.rank, parity);
    std::ranges::sort(half, {}, [](int site) {
      const auto [t, x, y, z] = point_of(site);
      return Point{t, z, y, x};
    });
    own.order.insert(own.order.end(), half.begin(), half.end());
  }
  const Links links = random_links(1);
  const Numbers numbers = noise(2, 40 * volume);
  for (const int site : own.order) {
    const auto [t, x, y, z] = point_of(site);
    Site& made = own.sites.emplace_back();
    for (int direction = 0; direction < 4; ++direction) {
      const int sign = std::array{t, t + x, t + x + y, t == dims[0] - 1 ? 1 : 0}[direction] % 2 == 0 ? 1 : -1;
      made.links[direction] = sign * links[site][axis_of(direction)];
      auto& momentum = made.momenta[direction];
      for (int k = 0; k < 8; ++k) momentum[k] = numbers[40 * site + 10 * direction + k].real();
      momentum[8] = -momentum[6] - momentum[7];
    }
  }
  const Point size{dims[1], dims[2], dims[3], dims[0]};
  const Point grid{1, 1, 1, run.ranks};
  qudaSetMPICommHandle(Run::communicator());
  qudaInit({QUDA_SILENT, {size.data(), grid.data(), 0}});
  qudaHisqParamsInit({1, 0, 1e-8, 1e-8, 5e-5});
  own.load_links();
}

void test_solves() {
  Milc& own = milc();
  const Numbers b = on_parity(noise(3, 3 * volume), 1);
  const auto residual = [&](double shift, const Numbers& x) {
    const Numbers odd = on_parity(own.whole(x), 1);
    return distance(shift * odd + -1 * own.dslash(own.dslash(odd)), b);
  };
  const QudaInvertArgs_t on_odd{1000, QUDA_ODD_PARITY, 0, 0, 1};
  Numbers source = own.array(b);
  std::array x{source, source};
  std::array<void*, 2> solutions{x[0].data(), x[1].data()};
  std::array<double, 2> reported{};
  std::array<double, 2> on_sites{};
  int iterations = 0;
  std::array shifts{0.1, 2.0};
  constexpr std::array tolerances{1e-10, 0.0};
  qudaMultishiftInvert(in_doubles, in_doubles, 2, shifts.data(), on_odd, tolerances.data(), on_sites.data(),
                       own.fat.data(), own.naik.data(), source.data(), solutions.data(), reported.data(),
                       on_sites.data(), &iterations);
  for (int i = 0; i < 2; ++i) Run::require("multi-shift", residual(shifts[i], x[i]), 1.1e-10);

  // MILC twists its links in place, and does not say so.
  for (std::size_t k = 0; k < own.fat.size(); ++k) own.fat[k] *= k / 9 % 4 == 1 ? Complex(0.8, 0.6) : 1;
  std::array<void*, 2> sources{source.data(), source.data()};
  qudaInvertMsrc(in_doubles, in_doubles, mass, on_odd, 0, 1e-4, own.fat.data(), own.naik.data(), sources.data(),
                 solutions.data(), reported.data(), on_sites.data(), &iterations, 2);
  Run::require("site residual", on_sites[0], 1e-8);
  for (int i = 0; i < 2; ++i) Run::require("several sources", residual(4 * mass * mass, x[i]), 1e-8);

  qudaDslash(in_doubles, in_doubles, {0, QUDA_EVEN_PARITY, 0, 0, 1}, own.fat.data(), own.naik.data(),
             source.data(), x[0].data(), &iterations);
  Run::require("Dslash", distance(on_parity(own.whole(x[0]), 0), own.dslash(b)), 1e-14);
}

double energy(const Numbers& phi) {
  Milc& own = milc();
  own.load_links();
  QudaMILCSiteArg_t sites = own.arguments();
  double sum = qudaMomAction(in_doubles, &sites) + real_product(phi, own.solve(phi));
  const Links links = own.whole_links(own.thin);
  for (int site = 0; site < volume; ++site)
    for (int a = 0; a < 4; ++a)
      for (int b = 0; b < a; ++b) {
        // The staggered phases change the sign of each plaquette.
        const Matrix plaquette = leaf(links, site, {a, 1}, {b, 1});
        sum += beta / 3 * (plaquette[0] + plaquette[4] + plaquette[8]).real();
      }
  return sum;
}

/// One step of the leapfrog.
void integrate(const Numbers& phi, double step) {
  Milc& own = milc();
  QudaMILCSiteArg_t sites = own.arguments();
  qudaUpdateUPhased(in_doubles, step / 2, &sites, 1);
  double plaquette_weight = 1;
  qudaGaugeForcePhased(in_doubles, 1, &plaquette_weight, step * beta / 3, &sites, 1);

  own.load_links();
  const Numbers x = own.solve(phi);
  Numbers field = own.array(x + own.dslash(x));
  void* fields = field.data();
  std::array weights{2.0, -2.0 / 24};
  double* coefficients = weights.data();
  std::vector<Momenta> added(own.sites.size());
  qudaHisqForce(in_doubles, 1, 0, step, &coefficients, &fields, second_weights.data(), first_weights.data(),
                nullptr, nullptr, own.thin.data(), added.data());
  for (std::size_t k = 0; k < 40 * added.size(); ++k)
    own.sites[k / 40].momenta[k / 10 % 4][k % 10] += added[k / 40][k / 10 % 4][k % 10];
  qudaUpdateUPhased(in_doubles, step / 2, &sites, 1);
  qudaUnitarizeSU3Phased(in_doubles, 1e-12, &sites, 1);
}

/// A wrong force would leave an error of first order in the step, where the leapfrog's is of third order.
void test_dynamics() {
  const Numbers phi = on_parity(noise(4, 3 * volume), 0);
  const double before = energy(phi);
  const Numbers links = milc().thin;
  constexpr double step = 1e-4;
  integrate(phi, step);
  Run::require("change of the energy", std::abs(energy(phi) - before) / step, 1e-3);
  Run::require("the links have moved", step / 2, distance(milc().thin, links));
  integrate(phi, -step);
  milc().load_links();
  Run::require("reversal", distance(milc().thin, links), 1e-14);
}

}  // namespace

// MILC's own functions, which the adapter asks.
extern "C" {
const int* get_logical_coordinate() {
  static const Point coords{0, 0, 0, milc().run->coords[0]};
  return coords.data();
}
std::size_t node_index(int x, int y, int z, int t) {
  return std::ranges::find(milc().order, site_of({t, x, y, z})) - milc().order.begin();
}
void* get_fn_last() { return &milc(); }
void cleanup_gather(void* /*tag*/) {}
void dslash_fn_field_special(void* source, void* result, int /*parity*/, void** /*tags*/, int /*start*/,
                             void* /*links*/) {
  const Numbers image = milc().array(milc().dslash(Run::gathered(source, milc().order, 3)));
  std::copy(image.begin() + std::ssize(image) / 2, image.end(),
            static_cast<Complex*>(result) + image.size() / 2);
}
}

int main(int argc, char** argv) {
  const Run run(argc, argv, 0);
  start(run);
  test_solves();
  test_dynamics();
  qudaFinalize();
}
