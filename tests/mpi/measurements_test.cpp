#include "tests/support/measurements.hpp"

#include "tests/mpi/splits.hpp"
#include "tests/support/catch.hpp"

using namespace ql;
using namespace ql::test;

TEST_CASE("measurements follow their formulas on any grid", "[gpu]") {
  for (const Split& split : splits()) {
    if (volume(split.dims) > 600) continue;
    CAPTURE(split.ranks, split.dims);
    const std::string options =
        fmt::format("ranks={} threads=1 backend={}", coord_text(split.ranks), backend_names().front());
    const Host host(lattice_on(MPI_COMM_WORLD, split.dims, options), split.dims, formula_links(split.dims),
                    measured_action);
    CHECK(shift_error(host) < 1e-14);
    CHECK(smearing_error(host) < 1e-14);
    CHECK(bilinear_error(host) < 1e-14);
    CHECK(baryon_error(host) < 1e-14);
  }
}

TEST_CASE("with reproducible=on, the modes of the slices have the same bits on any grid") {
  for (const Split& split : {splits()[1], splits()[3]}) {
    const auto modes_on = [&](Handle<ql_lattice> lattice) {
      const Host host(std::move(lattice), split.dims, formula_links(split.dims), "action=laplacian");
      std::vector<double> values(std::size_t{2} * split.dims[3]);
      ok(ql_eigensolve(host.solver("tolerance=1e-3").get(), nullptr, 2, values.data(), nullptr));
      return values;
    };
    const std::string options = fmt::format("ranks={} threads=1 reproducible=on", coord_text(split.ranks));
    CHECK(modes_on(lattice_on(MPI_COMM_WORLD, split.dims, options)) ==
          modes_on(serial_lattice(split.dims, "threads=2 reproducible=on")));
  }
}
