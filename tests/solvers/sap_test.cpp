// The Schwarz alternating procedure as a preconditioner on its own.
#include <set>

#include "lattice/geometry/block_table.hpp"
#include "lattice/stencil/stencil.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/kept_solver.hpp"

using namespace ql;
using namespace ql::test;

namespace sap_test {
namespace {

constexpr Coord dims{4, 6, 4, 12};
constexpr const char* clover = "action=clover kappa=0.14 csw=1.2 twist=0.3,0,0,0";

}  // namespace

TEST_CASE("blocks cover every site once, and those of one colour do not touch", "[solvers]") {
  Lattice lattice(GENERATE(from_range(test_shapes(3))));
  const Coord extents = GENERATE(Coord{4, 4, 4, 4}, Coord{2, 1, 3, 2});
  CAPTURE(extents_text(lattice.geometry().local), extents_text(extents));
  const Tiling& tiling = lattice.tiling(Precision::f32);
  const auto table_of = [&](Sites parity) {
    return &lattice.stencil(Precision::f32, parity, nearest_neighbours()).table();
  };
  const BlockTable table = make_block_table({table_of(Sites::even), table_of(Sites::odd)}, tiling, extents,
                                            *lattice.backend().memory);
  using Place = std::pair<int, std::int32_t>;
  std::set<Place> visited;
  std::int64_t steps = 0;
  int clashes = 0;
  for (const auto& colour : table.colours) {
    std::map<Place, const BlockTable::Block*> owners;
    for (const BlockTable::Block& block : colour)
      for (int parity = 0; parity < 2; ++parity)
        for (auto [step, end] = block[parity]; step < end; ++step, ++steps) {
          visited.emplace(parity, table.vectors[parity].as<std::int32_t>()[step]);
          owners[{parity, table.vectors[parity].as<std::int32_t>()[step]}] = &block;
          for (int direction = 0; direction < abi::directions; ++direction) {
            const auto owner = owners.find(
                {1 - parity,
                 table.neighbours[parity].as<abi::Neighbour>()[step * abi::directions + direction].vector});
            clashes += owner != owners.end() && owner->second != &block ? 1 : 0;
          }
        }
  }
  CHECK(steps == tiling.vectors(Sites::all));
  CHECK(std::ssize(visited) == steps);
  CHECK(clashes == 0);
}

TEST_CASE("SAP solves every system, and its cycles and sweeps save iterations", "[solvers]") {
  const auto [dirac, options, part] = GENERATE(
      table<std::string, std::string, int>({{"", "", QL_M},
                                            {"mu=0.1 parity=even", "dagger=on precision=16", QL_M + QL_DAGGER},
                                            {"schur=symmetric", "system=schur", QL_SCHUR},
                                            {"mu_odd=0.1", "system=schur-normal", QL_SCHUR_NORMAL},
                                            {"", "system=normal", QL_NORMAL}}));
  const std::string backend = cpu_backend_names()[GENERATE(0, 1)];
  CAPTURE(dirac, options, backend);
  const Host host(dims, "threads=3 backend=" + backend, fmt::format("{} {}", clover, dirac));
  const Array one = host.local(formula_spinor(2, dims),
                               part == QL_SCHUR || part == QL_SCHUR_NORMAL ? Sites::odd : Sites::all);
  const Array b = joined({one, gamma5(one)});
  KeptSolver solver(host, "method=sap sap_block=2,2,2,2 sap_cycles=3 " + options);
  const Array x = solver.solve(b, 2);
  CHECK(distance(host.apply(part, x, 2), b) <= 1e-10);
  CHECK_FALSE(solver.logged("stalled"));
  CHECK(2 * solver["iterations"] <
        host.solve("method=sap sap_cycles=1 sap_sweeps=1 " + options, b, {}, 2).iterations);
  CHECK(solver.solve(b, 2) == x);
}

TEST_CASE("where SAP diverges, a Krylov method finishes the solve", "[solvers]") {
  constexpr Coord small{4, 4, 4, 4};
  const Host host(small, "", "action=wilson mass=-3");
  const Array b = formula_spinor(2, small);
  KeptSolver solver(host, "method=sap");
  CHECK(distance(host.apply(QL_M, solver.solve(b)), b) <= 1e-10);
  CHECK(solver.logged("going on without SAP"));
}

TEST_CASE("SAP refuses what it cannot do, and says why", "[solvers]") {
  const auto solve = [](const std::string& action, const std::string& options,
                        const std::string& lattice = "") {
    ok(Host(dims, lattice, action).solve(options, formula_spinor(2, dims)).status);
  };
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "sap_cycles does nothing without", solve(clover, "sap_cycles=2"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "not mg_steps",
                solve(clover, "method=multigrid mg_smoother=sap mg_steps=2"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "32 or 16 bits", solve(clover, "method=sap precision=64"));
  REQUIRE_ERROR(QL_UNSUPPORTED, "reproducible=on", solve(clover, "method=sap", "reproducible=on"));
  REQUIRE_ERROR(QL_UNSUPPORTED, "nearest neighbours", solve("action=brillouin mass=0.1", "method=sap"));
}

}  // namespace sap_test
