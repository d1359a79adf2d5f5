// The axial Ward identity of domain walls, with a conserved current that is written out here.
#include <cmath>

#include "arch/scalar/reference.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace {

struct Wall {
  int ls;
  double b, c, mass;

  /// b psi + c (S psi + the source on the walls), on which D_W acts.
  Array hopping_field(const Array& psi, const Array& source) const {
    Array chi = b * psi;
    for (std::int64_t k = 0; k < std::ssize(psi); ++k) {
      const std::int64_t site = k / 12 / ls;
      const std::int64_t from = k / 12 % ls + (k % 12 < 6 ? -1 : 1);
      const Complex behind = psi[(site * ls + (from + ls) % ls) * 12 + k % 12];
      chi[k] += c * (from < 0 || from == ls ? source[site * 12 + k % 12] - mass * behind : behind);
    }
    return chi;
  }

  /// The axial current that leaves each time slice forwards, with periodic quarks.
  std::vector<double> current(const Coord& box, const Array& links, const Array& chi) const {
    std::vector<double> flux(box[time_axis]);
    for (std::int64_t site = 0; site < volume(box); ++site) {
      const Coord x = lexical_coord(site, box);
      const std::int64_t next = lexical_index(wrapped(x + along(time_axis), box), box);
      for (int s = 0; s < ls; ++s)
        for (int left = 0; left < 12; ++left)
          for (int right = 0; right < 12; ++right) {
            const Complex projector =
                (left / 3 == right / 3 ? 1.0 : 0.0) - arch::scalar::gamma[time_axis][left / 3][right / 3];
            const Complex term = std::conj(chi[(site * ls + ls - 1 - s) * 12 + left]) * projector *
                                 links[(site * axes + time_axis) * 9 + left % 3 * 3 + right % 3] *
                                 chi[(next * ls + s) * 12 + right];
            flux[x[time_axis]] += ((2 * s < ls) == (left < 6) ? 1 : -1) * term.real() / (2 * (b + c));
          }
    }
    return flux;
  }
};

}  // namespace

TEST_CASE("the axial Ward identity holds on every time slice, to the precision of the solver", "[measure]") {
  constexpr Coord box{4, 2, 2, 6};
  const Wall wall = GENERATE(Wall{4, 1, 0, 0.1}, Wall{6, 1.5, 0.5, 0.02});
  const Host host(box, "backend=" + GENERATE(from_range(backend_names())),
                  fmt::format("action=mobius m5=1.8 boundary=1,1,1,1 ls={} b={} c={} mass={}", wall.ls, wall.b,
                              wall.c, wall.mass));
  Array source = formula_spinor(2, box);
  std::fill(source.begin() + std::ssize(source) / box[time_axis], source.end(), 0);
  const Array psi =
      host.solve("tolerance=1e-13", host.apply_into(source.size() * wall.ls, QL_WALL_SOURCE, source)).x;
  const Array quarks = host.apply_into(source.size(), QL_WALL_QUARKS, psi);
  const Array midpoint = host.apply_into(source.size(), QL_MIDPOINT_QUARKS, psi);
  const std::vector<double> flux = wall.current(box, host.links(), wall.hopping_field(psi, source));

  const int extent = box[time_axis];
  for (int t = 0; t < extent; ++t) {
    const auto product = [&](const Array& a, const Array& b) {
      return dot(column(a, t, extent), column(b, t, extent)).real();
    };
    const double divergence = flux[t] - flux[(t + extent - 1) % extent];
    const double expected =
        wall.mass * product(quarks, quarks) + product(midpoint, midpoint) - product(source, quarks);
    CAPTURE(wall.ls, t, divergence, expected);
    CHECK(std::abs(divergence - expected) < 1e-12 * length(source) * length(quarks));
    CHECK(product(midpoint, midpoint) > 1e-7 * length(source) * length(quarks));
  }
}
