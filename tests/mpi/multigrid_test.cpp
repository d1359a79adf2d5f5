#include "comm/mpi/mpi_communicator.hpp"
#include "tests/mpi/world.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/coarse_checks.hpp"
#include "tests/support/kept_solver.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;
using namespace ql::test;

TEST_CASE("coarse levels hold across ranks, with one, two or three aggregates to a rank", "[up_to_6]") {
  const int size = world().size;
  // These make many reductions, which are slow with far more ranks than cores.
  for (const int aggregates : {1, 2, 3}) {
    CAPTURE(aggregates);
    LatticeSettings settings;
    settings.ranks = size % 2 == 0 && aggregates != 2 ? Coord{2, 1, 1, size / 2} : Coord{1, 1, 1, size};
    settings.transport = aggregates == 1 ? Transport::messages : Transport::shared;
    settings.placement.threads = 1;
    Lattice lattice(*settings.ranks * Coord{2, 2, 2, 4 * aggregates}, settings,
                    mpi_communicator(MPI_COMM_WORLD));
    check_coarse_clover(lattice, {2, 2, 2, 4}, 3);
    check_coarse_clover(lattice, {1, 1, 2, 4}, 3);
    check_coarse_mobius(lattice, {2, 2, 2, 4}, 2);
  }
}

TEST_CASE("coarse levels hold across ranks on every back end", "[up_to_2][gpu]") {
  LatticeSettings settings;
  settings.backend = &choose_backend(GENERATE(from_range(backend_names())));
  settings.ranks = Coord{1, 1, 1, world().size};
  settings.placement.threads = 1;
  Lattice lattice(*settings.ranks * Coord{2, 2, 2, 4}, settings, mpi_communicator(MPI_COMM_WORLD));
  check_coarse_clover(lattice, {1, 2, 2, 2}, 3);
  check_coarse_mobius(lattice, {2, 2, 2, 4}, 2);
}

TEST_CASE("multigrid agrees with serial CG across ranks, and its set-up passes between rank grids",
          "[up_to_4]") {
  const Coord dims{4, 2, 2, 4 * world().size};
  for (const int ls : {1, 2}) {
    const char* const action =
        ls == 1 ? "action=clover kappa=0.15 csw=1 mu=0.1" : "action=mobius ls=2 m5=1.8 b=1.5 c=0.5 mass=0.1";
    CAPTURE(action);
    const Host serial(dims, "threads=1", action);
    const Host host(lattice_on(MPI_COMM_WORLD, dims, fmt::format("threads=1 ranks=1,1,1,{}", world().size)),
                    dims, formula_links(dims), action);
    const Array b = formula_spinor(2, dims, ls);
    KeptSolver solver(host, "method=multigrid mg_vectors=4 mg_rounds=1");
    CHECK(distance(solver.solve(host.local(b)), host.local(serial.solve("method=cg", b).x)) < 1e-8);
    const double iterations = solver["iterations"];
    if (ls == 1)
      CHECK(distance(host.solve("method=multigrid mg_vectors=4 mg_rounds=1 mg_block=2,1,1,2 mg_levels=3",
                                host.local(b))
                         .x,
                     host.local(serial.solve("method=cg", b).x)) < 1e-8);

    const TemporaryFile own("");
    std::string path = own.path();
    mpi_communicator(MPI_COMM_WORLD)->broadcast(path, 0);
    ok(ql_solver_write_setup(solver.get(), path.c_str()));
    KeptSolver alone(serial, "method=multigrid");
    ok(ql_solver_read_setup(alone.get(), path.c_str()));
    alone.solve(b);
    CHECK(std::abs(alone["iterations"] - iterations) <= 1);
    ok(ql_solver_read_setup(solver.get(), path.c_str()));
    solver.solve(host.local(b));
    CHECK(std::abs(solver["iterations"] - iterations) <= 1);
  }
}

TEST_CASE("SAP agrees with serial CG across ranks, and still preconditions", "[up_to_4]") {
  const int size = world().size;
  const Coord ranks = size % 2 == 0 ? Coord{2, 1, 1, size / 2} : Coord{1, 1, 1, size};
  const Coord dims = ranks * Coord{4, 4, 2, 4};
  constexpr const char* action = "action=clover kappa=0.15 csw=1 mu=0.1";
  const Host serial(dims, "threads=1", action);
  const Host host(lattice_on(MPI_COMM_WORLD, dims, "threads=1 ranks=" + coord_text(ranks)), dims,
                  formula_links(dims), action);
  const Array b = formula_spinor(2, dims);
  const std::string options =
      std::string("method=sap sap_cycles=2 ") + GENERATE("precision=32", "precision=16");
  const Solution solution = host.solve(options, host.local(b));
  CHECK(distance(solution.x, host.local(serial.solve("method=cg", b).x)) < 1e-8);
  CHECK(solution.iterations < 3 * serial.solve(options, b).iterations);
}

TEST_CASE("reproducible eigenvalues have the serial bits", "[up_to_3]") {
  const Coord dims{2, 2, 2, 2 * world().size};
  const auto lowest = [&](Handle<ql_lattice> lattice) {
    std::vector<double> values(2);
    const Host host(std::move(lattice), dims, formula_links(dims), "action=wilson mass=-1");
    ok(ql_eigensolve(host.solver("tolerance=1e-6").get(), nullptr, 2, values.data(), nullptr));
    return values;
  };
  CHECK(lowest(lattice_on(MPI_COMM_WORLD, dims, "reproducible=on")) ==
        lowest(serial_lattice(dims, "reproducible=on")));
}
