#include "gauge/update/gauge_fixing.hpp"

#include "comm/mpi/mpi_communicator.hpp"
#include "tests/mpi/splits.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"
#include "tests/support/gauge_condition.hpp"

using namespace ql;
using namespace ql::test;

TEST_CASE("gauge fixing gives the serial links on any grid", "[up_to_4][fixing]") {
  const GaugeFixing settings{.gauge = GENERATE(GaugeFixing::Gauge::coulomb, GaugeFixing::Gauge::landau),
                             .tolerance = 1e-5};
  const auto fixed_on = [&](Lattice& lattice) {
    GaugeField gauge(lattice);
    gauge.set_random(7);
    const int iterations = fix_gauge(gauge, gauge, settings).iterations;
    return std::pair(iterations, plain_links(gauge));
  };
  int turn = 0;
  for (const Split& split : splits()) {
    const std::string options =
        turn++ % 2 == 0 || split.dims[time_axis] < 4 ? "threads=1" : "threads=1 time_boundary=open-sf";
    CAPTURE(extents_text(split.dims), coord_text(split.ranks), options);
    Lattice alone(split.dims, lattice_with(options));
    Lattice together(split.dims, lattice_with(options + " ranks=" + coord_text(split.ranks)),
                     mpi_communicator(MPI_COMM_WORLD));
    const auto [iterations, links] = fixed_on(alone);
    const Geometry& block = together.geometry();
    CHECK(iterations > 0);
    CHECK(fixed_on(together) ==
          std::pair(iterations, part_of(links, split.dims, Sites::all, block.origin, block.local)));
  }
}
