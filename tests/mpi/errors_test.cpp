#include <sys/mman.h>

#include <cmath>
#include <optional>

#include "comm/mpi/mpi_communicator.hpp"
#include "tests/mpi/splits.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/footprint.hpp"

using namespace ql;
using namespace ql::test;

TEST_CASE("an error on one rank is the same error on all") {
  const bool culprit = world().rank == world().size - 1;
  const std::string blame = fmt::format("on rank {}: ", world().size - 1);
  const Coord dims = usual_dims();
  const Host host = parallel_host(dims, "");
  Array b = host.local(formula_spinor(2, dims));
  Array x(b.size());
  const Array before = host.solve("", b).x;

  REQUIRE_ERROR(QL_INVALID_ARGUMENT, blame + "unknown lattice option",
                parallel_host(dims, culprit ? "thread=1" : ""));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "the same on every rank",
                lattice_on(MPI_COMM_WORLD, dims + along(0, culprit ? 2 : 0), ""));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "both have the coordinates",
                lattice_on(MPI_COMM_WORLD, dims, "", Coord{1, 1, 1, world().size}.data(), Coord{}.data()));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "ranks=1,1,3,1 does not divide", parallel_host(dims, "ranks=1,1,3,1"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "the same on every rank",
                ok(ql_operator_set(host.op.get(), "kappa", culprit ? 0.1 : 0.2)));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, blame + "b is NULL",
                ok(ql_solve(host.solver("").get(), nullptr, 1, x.data(), culprit ? nullptr : b.data())));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "the same on every rank",
                ok(ql_gauge_read(host.gauge.get(), culprit ? "no such file" : __FILE__, nullptr)));
  Array links = host.local(formula_links(dims, 4));
  links[0] = culprit ? std::nan("") : links[0];
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, blame + "the link in x",
                ok(ql_gauge_import(host.gauge.get(), nullptr, links.data())));

  REQUIRE_ERROR(QL_INVALID_ARGUMENT, blame + "in is NULL",
                ok(ql_apply(host.op.get(), QL_HOP_EO, nullptr, 1, x.data(), culprit ? nullptr : b.data())));

  CHECK(host.solve("", b).x == before);
}

TEST_CASE("a failed allocation on one rank fails on all, and can be tried again") {
  const Host host = parallel_host({8, 8, 8, 2 * world().size}, "threads=1");
  std::optional<MemoryCap> cap;
  if (world().rank == 1) cap.emplace(8 << 20);
  const std::string error = error_of([&] { host.field("count=100"); });
  cap.reset();
  CHECK(error.starts_with("3: ql_field_create: on rank 1: out of memory"));
  CHECK(host.field("count=100") != nullptr);
}

TEST_CASE("ranks that differ in a call all fail, and can go on") {
  const bool culprit = world().rank == 1;
  const Host host = parallel_host(usual_dims(), GENERATE("threads=1", "threads=2 transport=messages fuse=on"));
  const Array psi = host.local(formula_spinor(2, host.dims));
  const Array expected = host.apply(QL_NORMAL, psi);
  Array two = joined({psi, psi});
  const auto in = host.field("");
  const auto out = host.field("");
  const auto narrow_in = host.field("precision=32");
  const auto narrow_out = host.field("precision=32");
  const auto floats = make(ql_layout_create, ql_layout_destroy, host.lattice.get(), "precision=32");
  const auto solver = host.solver("");
  const auto other_solver = host.solver("tolerance=1e-3");
  ql_operator* const op = host.op.get();
  const std::array a{culprit ? 2.0 : 1.0, 0.0};
  std::array<double, 2> product{};
  ok(ql_field_import(in.get(), nullptr, psi.data()));

  const auto differs = [&](const std::string& what, int status) {
    REQUIRE_ERROR(QL_INVALID_ARGUMENT, what + " must be the same on every rank", ok(status));
    ok(ql_field_apply(op, QL_NORMAL, out.get(), in.get()));
    Array found(psi.size());
    ok(ql_field_export(out.get(), nullptr, found.data()));
    CHECK(found == expected);
    CHECK(host.apply(QL_NORMAL, psi) == expected);
  };
  differs("part", ql_apply(op, culprit ? QL_M + QL_DAGGER : QL_M, nullptr, 1, two.data(), two.data()));
  differs("count", ql_apply(op, QL_M, nullptr, culprit ? 2 : 1, two.data(), two.data()));
  differs("link_sites", ql_apply(op, QL_M, culprit ? floats.get() : nullptr, 1, two.data(), two.data()));
  CHECK(two == joined({psi, psi}));
  const auto stated = make(ql_layout_create, ql_layout_destroy, host.lattice.get(), "link_boundary=1,1,1,1");
  differs("link_sites",
          ql_gauge_import(host.gauge.get(), culprit ? stated.get() : nullptr, host.links().data()));
  differs("part", ql_field_apply(op, culprit ? QL_NORMAL : QL_M, out.get(), in.get()));
  differs("out", culprit ? ql_field_apply(op, QL_M, narrow_out.get(), narrow_in.get())
                         : ql_field_apply(op, QL_M, out.get(), in.get()));
  differs("a", ql_field_axpby(out.get(), a.data(), in.get(), product.data(), in.get()));
  differs("in", ql_field_copy(out.get(), culprit ? narrow_in.get() : in.get()));
  differs("y", ql_field_dot(in.get(), culprit ? out.get() : in.get(), product.data()));
  differs("solver", ql_solve((culprit ? other_solver : solver).get(), nullptr, 1, two.data(), two.data()));
  differs("the function that is called", culprit ? ql_gauge_plaquette(host.gauge.get(), product.data())
                                                 : ql_field_apply(op, QL_M, out.get(), in.get()));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "on rank 1: out is NULL",
                ok(ql_field_apply(op, QL_NORMAL, culprit ? nullptr : out.get(), in.get())));
  CHECK(host.apply(QL_NORMAL, psi) == expected);
}

TEST_CASE("a NaN on one rank fails an application on all") {
  const Host host = parallel_host(usual_dims(), "threads=1");
  Array psi = host.local(formula_spinor(2, host.dims));
  if (world().rank == 1) psi[0] = std::nan("");
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "on rank 1: b holds numbers that are not finite", host.solve("", psi));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "on rank 1: in holds numbers",
                ok(ql_apply(host.op.get(), QL_M, nullptr, 1, psi.data(), psi.data())));
  if (world().rank != 1) CHECK(psi == host.local(formula_spinor(2, host.dims)));
}

TEST_CASE("a lattice is refused on no communicator, and a message whose count is beyond an int") {
  world();
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "MPI_COMM_NULL", lattice_on(MPI_COMM_NULL, usual_dims(), ""));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "dims is NULL",
                make(ql_lattice_create_mpi_f, ql_lattice_destroy, nullptr, MPI_Comm_c2f(MPI_COMM_WORLD),
                     nullptr, nullptr, nullptr));
  // As an int, this count would be 8.
  constexpr std::size_t bytes = (std::size_t{1} << 32) + 8;
  void* const untouched =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(untouched != MAP_FAILED);
  REQUIRE_ERROR(QL_UNSUPPORTED, "more than one MPI message",
                mpi_communicator(MPI_COMM_WORLD)->broadcast({static_cast<std::byte*>(untouched), bytes}, 0));
  munmap(untouched, bytes);
}

TEST_CASE("halos travel as messages when one rank has no room in shared memory") {
  const Coord dims = usual_dims();
  const Host roomy = parallel_host(dims, "threads=1");
  const Array psi = roomy.local(formula_spinor(2, dims));
  const Array expected = roomy.apply(QL_M, psi);

  // A limit on the size of files stands in for a full /dev/shm.
  const Host cramped = parallel_host(dims, "threads=1");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{world().rank == 0 ? 64 : usual.rlim_cur, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  const Array found = cramped.apply(QL_M, psi);
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK(found == expected);
}
