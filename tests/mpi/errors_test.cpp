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

  // An application cannot share its error, so it poisons its neighbours and reports at the next call.
  CHECK(ql_apply(host.op.get(), QL_HOP_EO, nullptr, 1, x.data(), b.data()) == QL_OK);
  CHECK(ql_apply(host.op.get(), QL_HOP_EO, nullptr, 1, x.data(), culprit ? nullptr : b.data()) ==
        (culprit ? QL_INVALID_ARGUMENT : QL_OK));
  if (world().rank == 0) CHECK(std::isnan(length(x)));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, blame + "in an earlier call: in is NULL", host.solver(""));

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

TEST_CASE("a bad resident field on one rank leaves nobody waiting") {
  const bool culprit = world().rank == 1;
  const Host host = parallel_host(usual_dims(), "");
  const auto in = host.field("precision=32");
  const auto out = host.field("precision=32");
  CHECK(ql_field_apply(host.op.get(), QL_NORMAL, culprit ? nullptr : out.get(), in.get()) ==
        (culprit ? QL_INVALID_ARGUMENT : QL_OK));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "on rank 1: in an earlier call: out is NULL", host.solver(""));
  CHECK(ql_field_apply(host.op.get(), QL_NORMAL, out.get(), in.get()) == QL_OK);
}

TEST_CASE("a NaN on one rank fails an application there at once, and on all at the next call") {
  const bool culprit = world().rank == 1;
  const Host host = parallel_host(usual_dims(), "threads=1");
  Array psi = host.local(formula_spinor(2, host.dims));
  if (culprit) psi[0] = std::nan("");
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "on rank 1: b holds numbers that are not finite", host.solve("", psi));
  CHECK(ql_apply(host.op.get(), QL_M, nullptr, 1, psi.data(), psi.data()) ==
        (culprit ? QL_INVALID_ARGUMENT : QL_OK));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "on rank 1: in an earlier call: in holds numbers", host.solver(""));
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
