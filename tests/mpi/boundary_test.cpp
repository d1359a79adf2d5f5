// Boundaries in time, with each rank holding its results against a serial lattice of its own.
#include "tests/mpi/splits.hpp"
#include "tests/support/boundary_values.hpp"
#include "tests/support/catch.hpp"

using namespace ql;
using namespace ql::test;

TEST_CASE("operators, forces and the heat-bath between boundaries give the serial result on any grid",
          "[up_to_6]") {
  const std::string options = std::string(phased_clover) + " cf=1.3 cf_end=0.8 stout_steps=1 rho=0.1";
  std::size_t turn = 0;
  for (const Split& split : splits()) {
    if (split.dims[time_axis] < 4) continue;
    for (const char* boundary : time_boundaries) {
      const std::string lattice = fmt::format("{} ranks={} backend={}", boundary, coord_text(split.ranks),
                                              cpu_backend_names()[turn++ % cpu_backend_names().size()]);
      CAPTURE(extents_text(split.dims), lattice);
      const Host serial(split.dims, boundary, options);
      const Host host(lattice_on(MPI_COMM_WORLD, split.dims, lattice), split.dims, formula_links(split.dims),
                      options);
      const Array psi = formula_spinor(2, split.dims);
      // A rank that holds only a boundary has zeros, so the source is added to both results.
      const Array schur =
          spread_over(serial.apply(QL_SCHUR, serial.local(psi, Sites::odd)), split.dims, Sites::odd);
      const Array odd = host.local(psi, Sites::odd);
      CHECK(distance(host.apply(QL_SCHUR, odd) + odd, host.local(schur, Sites::odd) + odd) < 1e-14);

      const auto force_of = [&](const Host& on) {
        Array force = on.links();
        const double weight = 1;
        ok(ql_force(on.op.get(), QL_M, nullptr, 1, &weight, force.data(),
                    on.local(formula_spinor(3, split.dims)).data(), on.local(psi).data()));
        return force + on.links();
      };
      CHECK(distance(force_of(host), host.local(force_of(serial))) < 1e-13);

      const char* const update = std::ranges::min(split.dims) < 4
                                     ? "beta=6 cg=1.1 updates=1"
                                     : "gauge_action=iwasaki beta=2.5 cg=1.1 updates=1";
      for (const Host* each : {&serial, &host}) ok(ql_gauge_heatbath(each->gauge.get(), update));
      CHECK(host.links() == host.local(serial.links()));
    }
  }
}

TEST_CASE("the clover operator between boundaries is openQCD's on two ranks", "[up_to_2][gpu]") {
  world();
  for (const auto& [lattice, reference] : bounded_applications) {
    const Host host(lattice_on(MPI_COMM_WORLD, reference_dims,
                               fmt::format("{} ranks=1,1,1,2 backend={}", lattice, backend_names().front())),
                    reference_dims, formula_links(reference_dims), reference.options);
    const Array mine = host.apply(QL_M, host.local(reference.input()));
    Array whole(2 * mine.size());
    const auto reals = static_cast<int>(2 * mine.size());
    MPI_Allgather(mine.data(), reals, MPI_DOUBLE, whole.data(), reals, MPI_DOUBLE, MPI_COMM_WORLD);
    CHECK(reference.error(whole) < 1e-13);
  }
}
