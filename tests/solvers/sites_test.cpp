// The stopping rules of MILC and of openQCD.
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace sites_test {
namespace {

constexpr Coord dims{2, 2, 2, 24};

/// Calls work(the squared norms of a and of b) for each site.
template <class Work>
void for_each_site(const Array& a, const Array& b, int site_size, const Work& work) {
  const int sites = static_cast<int>(a.size()) / site_size;
  for (int site = 0; site < sites; ++site)
    work(std::norm(length(column(a, site, sites))), std::norm(length(column(b, site, sites))));
}

}  // namespace

TEST_CASE("stop=sites holds the residual against the solution, site by site", "[solvers]") {
  const std::string method = GENERATE("", "precision=64", "method=block-cg");
  const Host host(dims, "", "action=hisq mass=2");
  Array b = formula(2, 24);
  b.resize(3 * volume(dims));
  const auto measured = [&](const Array& x) {
    double sum = 0;
    for_each_site(b + -1 * host.apply(QL_M, x), x, 3, [&](double r, double own) { sum += r / own; });
    return std::sqrt(sum / static_cast<double>(volume(dims)));
  };
  CHECK(measured(host.solve(method + " tolerance=1e-3", b).x) > 1e-4);
  const auto solver = host.solver(method + " tolerance=1e-3 stop=sites site_tolerance=1e-6");
  Array x = b;
  ok(ql_solve(solver.get(), nullptr, 1, x.data(), b.data()));
  double reported = 0;
  ok(ql_solver_get_at(solver.get(), "site_residual", 0, &reported));
  CHECK(measured(x) <= 1e-6);
  CHECK(std::abs(reported - measured(x)) < 1e-12);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "without stop=sites", host.solver("site_tolerance=0.1"));
}

TEST_CASE("stop=largest holds the largest residual against the largest source", "[solvers]") {
  const Host host(dims, "", "action=clover mass=0.1 csw=1");
  const Array b = formula_spinor(2, dims);
  // The guess is good enough in the norm, but all its error lies around one site.
  Array guess = host.solve("tolerance=1e-13", b).x;
  guess[5] += 3e-6;
  const auto measured = [&](const char* stop) {
    std::array<double, 2> most{};
    const Array x = host.solve(fmt::format("guess=given tolerance=1e-6 stop={}", stop), b, guess).x;
    for_each_site(b + -1 * host.apply(QL_M, x), b, 12,
                  [&](double r, double own) { most = {std::max(most[0], r), std::max(most[1], own)}; });
    return std::sqrt(most[0] / most[1]);
  };
  CHECK(measured("norm") > 1e-6);
  CHECK(measured("largest") <= 1e-6);
}

TEST_CASE("a shift with the tolerance 0 meets the tolerance of the others", "[solvers]") {
  const Host host(dims, "", "action=hisq mass=0");
  const Array b = formula(2, 3 * volume(dims) / 2);
  const auto solver = host.solver(GENERATE("system=parity-normal", "system=parity-normal precision=64"));
  const std::array shifts{0.5, 0.1, 3.0};
  const std::array tolerances{1e-8, 0.0, 0.0};
  Array x(3 * b.size());
  ok(ql_solve_shifts(solver.get(), nullptr, 3, shifts.data(), tolerances.data(), x.data(), b.data()));
  for (int i = 0; i < 3; ++i)
    CHECK(distance(shifts[i] * column(x, i, 3) +
                       -0.25 * host.apply(QL_HOP_OE, host.apply(QL_HOP_EO, column(x, i, 3))),
                   b) <= 1e-8);
}

}  // namespace sites_test
