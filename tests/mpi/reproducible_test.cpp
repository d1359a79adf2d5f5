#include "tests/mpi/splits.hpp"
#include "tests/support/catch.hpp"

using namespace ql;
using namespace ql::test;

TEST_CASE("a reproducible solve gives the serial bits on any grid") {
  int turn = 0;
  for (const Split& split : splits()) {
    const std::string method = std::array{"method=cg", "method=bicgstab", "precision=16"}[turn % 3];
    const Array b = formula_spinor(2, split.dims);
    const Solution serial = Host(split.dims, "reproducible=on threads=1", phased_clover).solve(method, b);
    const Host host = parallel_host(
        split.dims, fmt::format("reproducible=on ranks={} threads={} transport={}", coord_text(split.ranks),
                                1 + world().rank % 2, turn++ % 2 == 0 ? "shared" : "messages"));
    const Solution solution = host.solve(method, host.local(b));
    CAPTURE(coord_text(split.ranks), method);
    CHECK(solution.status == QL_OK);
    CHECK(solution.x == host.local(serial.x));
    CHECK(solution.residual == serial.residual);
  }
}

TEST_CASE("reproducible domain-wall and staggered solves give the serial bits", "[up_to_4]") {
  const Split split = splits()[4];
  for (const auto& [options, site_size] :
       {std::pair{"action=mobius mass=0.5 m5=1 b=1.5 c=0.5 ls=2", 12}, {"action=staggered mass=1 c3=0.1", 3}}) {
    const Host host(
        lattice_on(MPI_COMM_WORLD, split.dims, "reproducible=on threads=1 ranks=" + coord_text(split.ranks)),
        split.dims, formula_links(split.dims), options);
    const Array b = formula(2, volume(split.dims) * site_size);
    const std::string solver = "system=physical tolerance=1e-4 precision=16";
    CHECK(host.solve(solver, host.local(b)).x ==
          host.local(Host(split.dims, "reproducible=on threads=2", options).solve(solver, b).x));
  }
}

TEST_CASE("reproducible solves for several sources give the serial bits") {
  const Split split = splits()[4];
  const Host serial(split.dims, "reproducible=on threads=1", phased_clover);
  const Host host = parallel_host(split.dims, "reproducible=on threads=1 ranks=" + coord_text(split.ranks));
  const Array b = formula_spinor(2, split.dims, 3);
  const auto local = [&](const Array& three) {
    return joined(
        {host.local(column(three, 0, 3)), host.local(column(three, 1, 3)), host.local(column(three, 2, 3))});
  };
  for (const std::string options : {"", "batch=2", "method=block-cg"}) {
    CAPTURE(options);
    const Solution solution = host.solve(options, local(b), {}, 3);
    CHECK(solution.status == QL_OK);
    CHECK(solution.x == local(serial.solve(options, b, {}, 3).x));
  }
}

TEST_CASE("the heat-bath gives the serial links") {
  const Split split = splits()[4];
  const auto evolved = [&](const Host& host) {
    Array links = host.local(formula_links(split.dims));
    ok(ql_gauge_heatbath(host.gauge.get(), "beta=6 updates=1 overrelaxation=1"));
    ok(ql_gauge_export(host.gauge.get(), nullptr, links.data()));
    return links;
  };
  const Host host = parallel_host(split.dims, "ranks=" + coord_text(split.ranks));
  CHECK(evolved(host) == host.local(evolved(Host(split.dims, "threads=1", phased_clover))));
}
