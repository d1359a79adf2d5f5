// What a host brings: its layouts, its communicators and its own messages.
#include <algorithm>
#include <array>
#include <numeric>

#include "tests/mpi/splits.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/footprint.hpp"
#include "tests/support/host_run.hpp"

using namespace ql;
using namespace ql::test;

namespace {
int reductions = 0;
}

int MPI_Iallreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                   MPI_Comm comm, MPI_Request* request) {
  ++reductions;
  return PMPI_Iallreduce(sendbuf, recvbuf, count, datatype, op, comm, request);
}

TEST_CASE("each preset gives what its host's own operator gives, also on blocks of odd extent and origin") {
  const std::vector<Split> all = splits();
  std::size_t turn = world().size;
  for (const HostCode& code : host_codes())
    for (const Split& split : {all[4], all[turn++ % axes]}) {
      CAPTURE(code.name, extents_text(split.dims), coord_text(split.ranks));
      HostRun run(code, lattice_on(MPI_COMM_WORLD, split.dims, "threads=1", split.ranks.data()), split.dims);
      CHECK(host_error(run) < 1e-13);
    }
}

TEST_CASE("every rank gets the same verdict on conventions, and a bad table on one fails on all") {
  HostCode code = host_code("openqcd");
  code.layout_options += " link_boundary_t=1";
  const HostRun run(code, lattice_on(MPI_COMM_WORLD, usual_dims(), "threads=1"), usual_dims());
  REQUIRE_ERROR(QL_MISMATCH, "boundary sign in t",
                ok(ql_operator_check(run.op.get(), QL_M, run.layout.get(), run.own_m().data(),
                                     run.spinors(Sites::all).data(), nullptr)));
  std::vector<int> table(volume(usual_dims()) / world().size);
  if (world().rank != 1) std::iota(table.begin(), table.end(), 0);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "on rank 1: the table",
                ok(ql_layout_set_sites(run.layout.get(), table.data(), 0)));
}

TEST_CASE("a host's own coordinates are kept, on sub-communicators and with several lattices alive") {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world().rank < 2 ? 0 : 1, 0, &half);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(half, &rank);
  MPI_Comm_size(half, &size);
  const Coord dims{2, 4, 2 * size, 2};
  const Coord ranks{1, 1, size, 1};
  const Coord coords{0, 0, size - 1 - rank, 0};
  const Host own(lattice_on(half, dims, "", ranks.data(), coords.data()), dims, formula_links(dims),
                 phased_clover);
  MPI_Comm_free(&half);
  const Host& shared = world().survivors.emplace_back(parallel_host(usual_dims(), ""));

  Coord origin{};
  ok(ql_lattice_local(own.lattice.get(), nullptr, origin.data()));
  CHECK(origin == Coord{0, 0, 2 * coords[2], 0});
  for (const Host* host : {&own, &shared, &own}) {
    const Array b = formula_spinor(2, host->dims);
    const Array expected = Host(host->dims, "threads=1", phased_clover).solve("", b).x;
    CHECK(distance(host->solve("", host->local(b)).x, host->local(expected)) < 1e-9);
  }
}

TEST_CASE("an application to resident fields only compares its call, and an iteration makes two reductions") {
  const Host host = parallel_host(usual_dims(), "");
  const Array b = host.local(formula_spinor(2, host.dims));
  const auto in = host.field("");
  const auto out = host.field("");
  ok(ql_field_apply(host.op.get(), QL_NORMAL, out.get(), in.get()));
  reductions = 0;
  ok(ql_field_apply(host.op.get(), QL_NORMAL, out.get(), in.get()));
  CHECK(reductions == 0);

  // Near the critical mass a few iterations do not bring a reliable update.
  ok(ql_operator_set(host.op.get(), "kappa", 0.2));
  for (const char* method : {"method=cg", "method=bicgstab"}) {
    const auto solver = host.solver(method);
    const auto count = [&](int iterations) {
      Array x(b.size());
      ok(ql_solver_set(solver.get(), "max_iterations", iterations));
      reductions = 0;
      CHECK(ql_solve(solver.get(), nullptr, 1, x.data(), b.data()) == QL_NOT_CONVERGED);
      return reductions;
    };
    count(1);
    const int one = count(1);
    CHECK(count(2) == one + 2);
  }
}

TEST_CASE("ranks agree on a back end") {
  // To the others, a rank that is given one back end looks like a rank whose CPU has no other.
  const char* name = nullptr;
  ok(ql_lattice_backend(parallel_host(usual_dims(), world().rank == 1 ? "backend=scalar" : "").lattice.get(),
                        &name));
  CHECK(std::string(name) == "scalar");
  REQUIRE_ERROR(QL_UNSUPPORTED, "no back end suits",
                parallel_host(usual_dims(), world().rank == 1 ? "backend=scalar" : "backend=qpx"));
}

TEST_CASE("the host's own messages move while a rank waits for its halo") {
  const Host host = parallel_host(usual_dims(), "transport=shared");
  const Array psi = host.local(formula_spinor(2, host.dims));
  const Array expected = host.apply(QL_M, psi);
  constexpr int count = 1 << 18;
  std::vector message(count, world().rank);
  MPI_Request request = MPI_REQUEST_NULL;
  if (world().rank == 0) MPI_Irecv(message.data(), count, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  if (world().rank == 1) MPI_Send(message.data(), count, MPI_INT, 0, 0, MPI_COMM_WORLD);
  CHECK(host.apply(QL_M, psi) == expected);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(message.back() == std::max(world().rank, 1));
}

TEST_CASE("lattices that come and go leave no communicator, window or request behind", "[up_to_2]") {
  const std::string transport = GENERATE("messages", "shared");
  CAPTURE(transport);
  const auto cycles = [&](int count) {
    for (int cycle = 0; cycle < count; ++cycle) {
      const Host host = parallel_host({2, 2, 2, 4}, "threads=1 transport=" + transport);
      REQUIRE(host.solve("tolerance=0.1", host.local(formula_spinor(2, host.dims))).status == QL_OK);
    }
  };
  cycles(25);
  // MPI may enlarge a pool of its own once, at any time. A leak shows in every round.
  std::array<std::int64_t, 3> heap_growth{};
  for (std::int64_t& growth : heap_growth) {
    const Footprint before;
    cycles(100);
    const Footprint after;
    growth = after.heap - before.heap;
    CHECK(after.mapped - before.mapped < 1 << 19);
    CHECK(after.files == before.files);
  }
#ifdef MPICH
  // In some processes MPICH 4.0 on UCX itself loses 64 bytes for each shared window, in a plain MPI program
  // too.
  const bool heap_is_ours = transport == "messages";
#else
  const bool heap_is_ours = true;
#endif
  if (heap_is_ours) CHECK(std::ranges::min(heap_growth) < 8000);
}
