#include "comm/mpi/mpi_communicator.hpp"
#include "hmc/run.hpp"
#include "tests/mpi/world.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;
using namespace ql::test;

TEST_CASE("a reproducible chain has the serial bits, and its checkpoint passes between rank grids",
          "[up_to_4]") {
  const int size = world().size;
  const Coord ranks = size == 4 ? Coord{2, 1, 1, 2} : Coord{1, 1, 1, size};
  const Coord dims = ranks * Coord{2, 2, 2, 2};
  const LatticeSettings settings = lattice_with("threads=1 reproducible=on");
  Lattice alone(dims, settings);
  Lattice together(dims, lattice_with("threads=1 reproducible=on ranks=" + coord_text(ranks)),
                   mpi_communicator(MPI_COMM_WORLD));
  const auto run_on = [](Lattice& lattice, const RunSettings& run) {
    return run_chain(lattice, run,
                     [&] {
                       RunStart start{GaugeField(lattice), 4};
                       start.links.set_random(1);
                       return start;
                     })
        .history;
  };
  for (const Quarks& quarks : {clover_quarks(0.06), mobius_quarks(0.8)}) {
    SolverSettings loose;
    loose.tolerance = 1e-2;
    RunSettings run;
    run.chain = {
        .algorithm = Algorithm::hmc,
        .action = {.gauge = {2, GaugeAction::iwasaki},
                   .transformation = {.steps = 1, .weight = 0.01},
                   .smearing = {.steps = 1, .weight = 0.1},
                   .monomials = monomials_of(
                       {.pair = {quarks}, .single = quarks, .solves = {1e-3, 1e-2}, .pair_levels = {0}})},
        .trajectory = {Integrator::leapfrog, 0.1, {1}},
        .thermalise = 2,
        .flow = {.time = 0.02},
        .condensate = CondensateSettings{quarks, 1, loose}};
    run.updates = 2;
    const History serial = run_on(alone, run);

    const TemporaryFile own("");
    run.files.checkpoint = own.path();
    together.comm().broadcast(run.files.checkpoint, 0);
    run.updates = 1;
    if (world().rank == 0) run_on(alone, run);
    run.updates = 2;
    const History resumed = run_on(together, run);
    for (const std::string& name : serial.names())
      if (!name.ends_with("seconds")) CHECK(resumed.column(name) == serial.column(name));
    const ChainState stored = read_checkpoint(run.files.checkpoint, {}, alone);
    CHECK(stored.links.checksum() == read_checkpoint(run.files.checkpoint, {}, together).links.checksum());
  }
}
