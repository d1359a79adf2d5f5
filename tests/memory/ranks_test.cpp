// Calls across ranks, with each of one rank's allocations failing in turn.
#include <array>
#include <cstdlib>

#include "tests/memory/allocations.hpp"
#include "tests/mpi/world.hpp"
#include "tests/support/catch.hpp"

using namespace ql;
using namespace ql::test;

namespace {

/// Runs a small application up to its first error, and returns that status. It allocates nothing itself.
int first_failure(const char* options, const Array& links, Array& spinor) {
  const Coord dims{2, 2, 2, 2 * world().size};
  ql_lattice* lattice = nullptr;
  ql_gauge* gauge = nullptr;
  ql_operator* op = nullptr;
  ql_solver* solver = nullptr;
  ql_field* in = nullptr;
  ql_field* out = nullptr;
  std::array<double, 2> number{1, 0};
  int status = QL_OK;
  const auto failed = [&](int result) { return (status = result) != QL_OK; };
  static_cast<void>(
      failed(ql_lattice_create_mpi(&lattice, dims.data(), MPI_COMM_WORLD, nullptr, nullptr, options)) ||
      failed(ql_gauge_create(&gauge, lattice, nullptr)) ||
      failed(ql_gauge_import(gauge, nullptr, links.data())) ||
      failed(ql_operator_create(&op, gauge, "action=clover kappa=0.05 csw=1")) ||
      failed(ql_apply(op, QL_M, nullptr, 1, spinor.data(), spinor.data())) ||
      failed(ql_field_create(&in, op, "precision=32")) || failed(ql_field_create(&out, op, "precision=32")) ||
      failed(ql_field_import(in, nullptr, spinor.data())) || failed(ql_field_apply(op, QL_NORMAL, out, in)) ||
      failed(ql_field_axpby(out, number.data(), in, number.data(), out)) ||
      failed(ql_field_dot(in, out, number.data())) || failed(ql_solver_create(&solver, op, "tolerance=1e-2")) ||
      failed(ql_solve(solver, nullptr, 1, spinor.data(), spinor.data())));
  ql_field_destroy(in);
  ql_field_destroy(out);
  ql_solver_destroy(solver);
  ql_operator_destroy(op);
  ql_gauge_destroy(gauge);
  ql_lattice_destroy(lattice);
  return status;
}

}  // namespace

TEST_CASE("an allocation that fails on one rank leaves no rank waiting") {
  const char* const options = GENERATE("threads=1", "threads=1 transport=messages");
  const int culprit = GENERATE(0, 1);
  const Array links = formula_links({2, 2, 2, 2});
  const Array source = formula_spinor(2, {2, 2, 2, 2});
  Array spinor = source;
  const auto run = [&] { return first_failure(options, links, spinor = source); };
  REQUIRE(run() == QL_OK);

  std::vector<std::int64_t> places = novel_allocations([&] { run(); }, Novel::in_this_call);
  int count = static_cast<int>(places.size());
  MPI_Bcast(&count, 1, MPI_INT, culprit, MPI_COMM_WORLD);
  CHECK(count > 500);
  // Each alarm leaves a communicator behind, and MPICH has only some two thousand.
  const int sampled = std::getenv("QUARKLINE_TEST_ALL") != nullptr ? 1 : count / 150;
  for (int i = 0; i < count; i += sampled) {
    CAPTURE(options, culprit, i);
    const Shortage shortage = i / sampled % 2 == 0 ? Shortage::passes : Shortage::lasts;
    CHECK((world().rank == culprit ? with_failed_allocation(places[i], shortage, run) : run()) ==
          QL_OUT_OF_MEMORY);
  }
  CHECK(run() == QL_OK);
}
