// MILC's molecular dynamics. Its kinetic energy is -tr P^2 / 2, so a step dt adds -2 dt times our force to P.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "hosts/milc/state.hpp"

using namespace ql::hosts;
using namespace ql::hosts::milc;

namespace {

using Complex = std::complex<double>;

/// MILC's anti_hermitmat.
template <class Real>
struct Momentum {
  /// The entries 01, 02 and 12, and the imaginary parts of the diagonal.
  std::array<std::complex<Real>, 3> upper;
  std::array<Real, 3> diagonal;
  Real spare;
};
constexpr std::array upper_entries{1, 2, 5}, lower_entries{3, 6, 7};

/// The momenta of each site's four links.
struct Momenta {
  static Momenta in(const QudaMILCSiteArg_t& sites, int precision) {
    if (sites.mom != nullptr) return {precision, sites.mom};
    return {precision, static_cast<std::byte*>(sites.site) + sites.mom_offset, sites.size};
  }

  /// Calls work(momentum, the link's matrix in State::matrices) on each link.
  template <class Work>
  void for_each(const Work& work) const {
    const auto run = [&]<class Real>(Real) {
      const std::size_t step = stride > 0 ? stride : 4 * sizeof(Momentum<Real>);
      const std::int64_t sites = state().ranks.sites();
      Complex* const matrices = state().matrices.data();
      for (std::int64_t site = 0; site < sites; ++site)
        for (int mu = 0; mu < 4; ++mu)
          work(reinterpret_cast<Momentum<Real>*>(static_cast<std::byte*>(first) + site * step)[mu],
               matrices + (4 * site + mu) * 9);
    };
    precision == 1 ? run(0.F) : run(0.0);
  }

  /// Adds `factor` times the force in State::matrices.
  void add_force(double factor) const {
    for_each([&]<class Real>(Momentum<Real>& momentum, const Complex* force) {
      for (std::size_t i = 0; i < 3; ++i) {
        momentum.upper[i] += std::complex<Real>(factor * force[upper_entries[i]]);
        momentum.diagonal[i] += static_cast<Real>(factor * force[4 * i].imag());
      }
    });
  }

  int precision;
  void* first;
  /// Zero for an array of momenta alone.
  std::size_t stride = 0;
};

LinkArray links_in(const QudaMILCSiteArg_t& sites, int precision, int has_phases) {
  State& milc = state();
  const Phases phases = has_phases != 0 ? Phases::removed : Phases::left_alone;
  const LinkArray alone = milc.links_at(precision, sites.link, phases);
  if (sites.link != nullptr) return alone;
  return {milc.layout(precision, phases, sites.size), static_cast<std::byte*>(sites.site) + sites.link_offset,
          alone.bytes / milc.ranks.sites(), sites.size, milc.ranks.sites()};
}

constexpr std::array<std::string_view, 3> loops_of_kind{
    plaquette_loops, rectangle_loops,
    "xyzXYZ xyZXYz xYzXyZ xYZXyz xytXYT xyTXYt xYtXyT xYTXyt xztXZT xzTXZt xZtXzT xZTXzt yztYZT yzTYZt yZtYzT "
    "yZTYzt "};

bool are_near(const double* given, std::array<double, 6> expected) {
  return std::equal(expected.begin(), expected.end(), given,
                    [](double a, double b) { return std::abs(a - b) < 1e-6; });
}

}  // namespace

void qudaHisqParamsInit(QudaHisqParams_t parameters) { state().force_filter = parameters.force_filter; }

void qudaHisqForce(int precision, int count, int naik_count, double step, double** coefficients, void** fields,
                   const double second_weights[6], const double first_weights[6], const void* /*unitary*/,
                   const void* /*fat*/, const void* links, void* momenta) {
  const TimeShare share("quark force");
  State& milc = state();
  if (!are_near(first_weights, {1.0 / 8, 0, -1.0 / 16, 1.0 / 64, -1.0 / 384, 0}) ||
      !are_near(second_weights, {1, -1.0 / 24, -1.0 / 16, 1.0 / 64, -1.0 / 384, -1.0 / 8}))
    stop("the weights of the paths are not those of HISQ: build this action without WANT_FF_GPU");
  milc.thin.follow(milc.links_at(precision, links, Phases::removed));
  Equations& hisq =
      milc.hisq ? *milc.hisq : milc.hisq.emplace(milc.thin.gauge(), "action=hisq convention=milc mass=0");
  hisq.set("force_filter", milc.force_filter);

  const auto epsilon_of = [&](int i) {
    return i < count - naik_count || coefficients[i][0] == 0
               ? 0
               : 8 * coefficients[i + naik_count][0] / coefficients[i][0];
  };
  for (int next = 0; next < count;) {
    const double epsilon = epsilon_of(next);
    std::vector<double> weights;
    std::vector<void*> even;
    std::vector<void*> odd;
    for (; next < count && std::abs(epsilon_of(next) - epsilon) < (precision == 1 ? 1e-6 : 1e-14); ++next) {
      weights.push_back(-coefficients[next][0]);
      even.push_back(fields[next]);
      odd.push_back(milc.half_of(precision, fields[next], QUDA_ODD_PARITY));
    }
    if (weights.empty()) stop("the weights of the quark force are not finite");
    hisq.set("naik_epsilon", epsilon);
    check(ql_force_add(hisq.op(), QL_HOP_OE, milc.layout(precision), static_cast<int>(weights.size()),
                       weights.data(), PointerList(odd), PointerList(even)));
  }
  check(ql_force_finish(hisq.op(), milc.layout(2), milc.matrices.data(), nullptr));
  const Momenta out{precision, momenta};
  out.for_each([](auto& momentum, const Complex*) { momentum = {}; });
  out.add_force(-2 * step);
}

void qudaGaugeForcePhased(int precision, int count, double* weights, double factor, QudaMILCSiteArg_t* sites,
                          int has_phases) {
  const TimeShare share("gauge force");
  State& milc = state();
  if (count > std::ssize(loops_of_kind))
    stop("the gauge action has more than three kinds of loop: build it without WANT_GF_GPU");
  std::string loops;
  std::vector<double> each;
  for (int kind = 0; kind < count; ++kind) {
    if (weights[kind] == 0) continue;
    loops += loops_of_kind[kind];
    each.resize(std::ranges::count(loops, ' '), weights[kind]);
  }
  check(ql_gauge_loops(milc.thin.follow(links_in(*sites, precision, has_phases)), loops.c_str(),
                       static_cast<int>(each.size()), each.data(), milc.layout(2), nullptr,
                       milc.matrices.data()));
  Momenta::in(*sites, precision).add_force(-2 * 3 * factor);
}

void qudaUpdateUPhased(int precision, double step, QudaMILCSiteArg_t* sites, int has_phases) {
  const TimeShare share("updates of links");
  State& milc = state();
  Momenta::in(*sites, precision).for_each([](const auto& momentum, Complex* matrix) {
    for (std::size_t i = 0; i < 3; ++i) {
      matrix[upper_entries[i]] = momentum.upper[i];
      matrix[lower_entries[i]] = -std::conj(momentum.upper[i]);
      matrix[4 * i] = {0, momentum.diagonal[i]};
    }
  });
  const LinkArray links = links_in(*sites, precision, has_phases);
  check(ql_gauge_update(milc.thin.follow(links), milc.layout(2), step, milc.matrices.data()));
  milc.thin.write_to(links);
}

void qudaUnitarizeSU3Phased(int precision, double tolerance, QudaMILCSiteArg_t* sites, int has_phases) {
  const TimeShare share("updates of links");
  State& milc = state();
  const LinkArray links = links_in(*sites, precision, has_phases);
  double change = 0;
  check(ql_gauge_reunitarise(milc.thin.follow(links), &change));
  if (change > tolerance)
    stop(fmt::format("a link is {:.1e} away from SU(3), where MILC allows {:.1e}", change, tolerance));
  milc.thin.write_to(links);
}

void qudaMomLoad(int /*precision*/, QudaMILCSiteArg_t* /*sites*/) {}

double qudaMomAction(int precision, QudaMILCSiteArg_t* sites) {
  double sum = 0;
  Momenta::in(*sites, precision).for_each([&](const auto& momentum, const Complex*) {
    double own = -4;
    for (std::size_t i = 0; i < 3; ++i)
      own += std::norm(Complex(momentum.upper[i])) + std::norm(double{momentum.diagonal[i]}) / 2;
    sum += own;
  });
  return state().ranks.sum(sum);
}
