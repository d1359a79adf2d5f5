#include "gauge/update/heat_bath.hpp"
#include "lattice/field/random.hpp"
#include "lattice/stencil/ordered_stencil.hpp"
#include "operators/wilson/wilson_operator.hpp"
#include "solvers/solver.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace ssor_test {
namespace {

/// Every CPU back end but `scalar` has SSOR.
std::vector<std::string> backends_with_ssor() {
  std::vector<std::string> names = cpu_backend_names();
  std::erase(names, "scalar");
  return names;
}

/// Quenched links at beta = 6, with so few lanes that the solver chooses SSOR by itself on a small lattice.
struct Thermalised {
  Thermalised()
      : lattice({8, 8, 8, 8}, lattice_with("backend=qpx threads=1")),
        gauge(std::make_shared<GaugeField>(lattice)) {
    run_heat_bath(*gauge, {{6.0}, 6, 1, 1});
    lattice.set_log(Log([this](LogLevel, const std::string& line) { log += line + "\n"; }));
  }

  SolveReport solve(double kappa, std::optional<bool> ssor) {
    WilsonOperator dirac(gauge, WilsonParameters::from_kappa(kappa, 1.769, {1, 1, 1, -1}));
    const Field b(lattice, {});
    const Field x(lattice, {});
    fill_gaussian(b, 1);
    SolverSettings settings;
    settings.ssor = ssor;
    settings.tolerance = 1e-9;
    log.clear();
    return Solver(lattice).solve(dirac, settings, x, b);
  }

  Lattice lattice;
  std::shared_ptr<GaugeField> gauge;
  std::string log;
};

}  // namespace

TEST_CASE(
    "in an ordered table each link is gathered once in each sweep, and never from a thread that is at work",
    "[solvers]") {
  const Coord dims = GENERATE(Coord{4, 4, 4, 8}, Coord{6, 2, 10, 6}, Coord{8, 8, 2, 4});
  const std::string backend = GENERATE(from_range(cpu_backend_names()));
  const int threads = GENERATE(1, 3, 8);
  const std::string partition = GENERATE("0,0,0,0", "0,0,1,1");
  const std::string options = fmt::format("backend={} threads={} partition={}", backend, threads, partition);
  CAPTURE(extents_text(dims), options);
  Lattice lattice(dims, lattice_with(options));
  const StencilTable& table = lattice.stencil(Precision::f32, Sites::all, nearest_neighbours()).table();
  const auto ordered =
      make_ordered_table(table, lattice.geometry(), lattice.tiling(Precision::f32), lattice.team());
  if (!ordered) {
    // Only a cut between ranks can make an order impossible.
    CHECK(!table.faces.empty());
    return;
  }

  const std::int64_t vectors = lattice.tiling(Precision::f32).vectors(Sites::all);
  std::vector<unsigned> gathered(vectors);
  int too_early = 0;
  int twice = 0;
  for (const OrderedTable::Sweep& sweep : ordered->sweeps) {
    std::vector<bool> finished(vectors);
    for (const auto* stages : {&sweep.before_halo, &sweep.after_halo}) {
      const std::vector<bool> sent = finished;
      for (const OrderedTable::Stage& stage : *stages) {
        const std::vector<bool> before_stage = finished;
        for (const Range steps : stage) {
          std::vector<bool> known = before_stage;
          for (std::int64_t step = steps.begin; step < steps.end; ++step) {
            const unsigned directions = sweep.partials[step].remaining;
            for (int direction = 0; direction < abi::directions; ++direction) {
              const abi::Neighbour& neighbour = sweep.neighbours[step * abi::directions + direction];
              const bool is_remote = table.permutations[neighbour.permutation].owners > 0;
              if ((directions >> direction & 1) != 0 && !(is_remote ? sent : known)[neighbour.vector])
                ++too_early;
            }
            const std::int32_t vector = sweep.vectors[step];
            if ((gathered[vector] & directions) != 0 || finished[vector]) ++twice;
            gathered[vector] |= directions;
            known[vector] = finished[vector] = true;
          }
        }
      }
    }
  }
  CHECK(too_early == 0);
  CHECK(twice == 0);
  CHECK(std::ranges::count(gathered, 0xffU) == vectors);
}

TEST_CASE("the SSOR matrix is M between the two triangular solves", "[solvers]") {
  const std::string backend = GENERATE(from_range(backends_with_ssor()));
  const auto [options, csw, compression] = GENERATE(table<std::string, double, Compression>(
      {{"threads=1", 0, Compression::where_exact},
       {"threads=3", 1.3, Compression::off},
       {"threads=2 partition=0,0,0,1", 1.3, Compression::where_exact}}));
  Lattice lattice({4, 4, 6, 8}, lattice_with(fmt::format("backend={} {}", backend, options)));
  const auto gauge = std::make_shared<GaugeField>(lattice);
  gauge->set_random(1);
  WilsonParameters parameters = WilsonParameters::from_kappa(0.11, csw, {1, Complex(0.6, 0.8), 1, -1});
  parameters.weights = anisotropy(0.8);
  WilsonOperator dirac(gauge, parameters, compression);
  REQUIRE(dirac.ssor_prospect() != SsorParts::Prospect::impossible);

  const Field wide(lattice, {.sources = 2});
  const Field product(lattice, wide.shape());
  for (const auto& [precision, tolerance] : {std::pair{Precision::f32, 1e-6}, {Precision::i16, 2e-4}})
    for (const Dagger dagger : {Dagger::no, Dagger::yes}) {
      CAPTURE(backend, bits(precision), dagger);
      const Field y(lattice, wide.shape().in(precision));
      const Field direct(lattice, y.shape());
      fill_gaussian(wide, 2);
      copy(y, wide);
      dirac.ssor(direct, y, dagger, {});

      dirac.from_ssor_unknown(y, dagger);
      copy(wide, y);
      dirac.full(product, wide, dagger, {});
      copy(y, product);
      dirac.to_ssor_source(y, dagger);
      const Sums sums = FusedBlas().set(y, {{1.0, y}, {-1.0, direct}}).dot(y, y).dot(direct, direct).run();
      CHECK(std::sqrt((sums.real(0) / sums.real(1)).max()) < tolerance);
    }
}

TEST_CASE("with SSOR every first-order system is solved, from zero or from a guess", "[solvers]") {
  constexpr Coord dims{4, 4, 4, 8};
  const auto [system, part] =
      GENERATE(table<std::string, int>({{"system=full", QL_M},
                                        {"system=full dagger=on", QL_M + QL_DAGGER},
                                        {"system=schur", QL_SCHUR},
                                        {"system=schur dagger=on", QL_SCHUR + QL_DAGGER}}));
  const auto [lattice, action] = GENERATE(table<std::string, std::string>(
      {{"threads=2", "action=wilson kappa=0.125 parity=even"},
       {"threads=1 partition=0,0,0,1", "action=clover kappa=0.125 csw=1.2 twist=0.1,0,0,0"}}));
  CAPTURE(system, lattice, action);
  const Host host(dims, lattice, action);
  const std::int64_t size = volume(dims) * (part >= QL_SCHUR ? 6 : 12);
  const Array b = joined({formula(2, size), Array(size), 1e-30 * formula(3, size)});
  const Solution plain = host.solve(system + " ssor=off tolerance=1e-12", b, {}, 3);
  for (const std::string precision : {"32", "16"}) {
    const Solution solution =
        host.solve(fmt::format("{} ssor=on tolerance=1e-12 precision={}", system, precision), b, {}, 3);
    CHECK(solution.status == QL_OK);
    CHECK(solution.x != plain.x);
    CHECK(solution.iterations_of_source[1] == 0);
    const Array result = host.apply(part, solution.x, 3);
    for (const std::int64_t first : {std::int64_t{0}, 2 * size})
      CHECK(distance(Array(&result[first], &result[first] + size), Array(&b[first], &b[first] + size)) <=
            1e-12);
  }

  const Array one = formula(2, size);
  const Solution rough = host.solve(system + " ssor=on tolerance=1e-8", one);
  const Solution refined = host.solve(system + " ssor=on guess=given", one, rough.x);
  CHECK(refined.status == QL_OK);
  CHECK(refined.iterations < rough.iterations / 2);
  const Solution stopped =
      host.solve(system + " ssor=on guess=given max_iterations=1 tolerance=1e-14", one, rough.x);
  CHECK(stopped.status == QL_NOT_CONVERGED);
  CHECK(stopped.residual <= rough.residual);
}

TEST_CASE("SSOR takes over from a long solve and shortens it, but leaves a short one alone", "[solvers]") {
  Thermalised links;
  const SolveReport without = links.solve(0.132, false);
  const SolveReport chosen = links.solve(0.132, {});
  CHECK(links.log.find("going on with SSOR") != std::string::npos);
  CHECK(chosen.largest_residual() <= 1e-9);
  CHECK(chosen.iterations < 0.6 * static_cast<double>(without.iterations));

  const SolveReport heavy = links.solve(0.11, {});
  CHECK(links.log.find("SSOR") == std::string::npos);
  CHECK(heavy.largest_residual() == links.solve(0.11, false).largest_residual());

  // Past the critical mass BiCGStab fails with SSOR too, and hands back.
  CHECK(links.solve(0.17, true).largest_residual() <= 1e-9);
  CHECK(links.log.find("going on without SSOR") != std::string::npos);
}

TEST_CASE("ssor=on changes nothing where SSOR is not possible", "[solvers]") {
  constexpr Coord dims{4, 4, 4, 4};
  const auto [lattice, action, solver] = GENERATE(table<std::string, std::string, std::string>(
      {{"reproducible=on", "action=wilson kappa=0.11", ""},
       {"backend=scalar", "action=wilson kappa=0.11", ""},
       {"", "action=clover kappa=0.11 csw=1 mu=0.1", "method=bicgstab"},
       {"", "action=wilson kappa=0.11", "precision=64"},
       {"", "action=wilson kappa=0.11", "method=cg"}}));
  const Host host(dims, lattice, action);
  const Array b = formula_spinor(2, dims);
  CHECK(host.solve(solver + " ssor=on", b).x == host.solve(solver + " ssor=off", b).x);
}

}  // namespace ssor_test
