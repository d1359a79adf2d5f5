#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace interrupt_test {
namespace {

/// Interrupts at the question with this number.
struct Countdown {
  static int ask(void* self) { return --static_cast<Countdown*>(self)->questions == 0 ? 1 : 0; }
  int questions;
};

}  // namespace

TEST_CASE("an interrupted solve ends, and the next one is as if there had been none", "[api][interrupt]") {
  const std::string options =
      GENERATE("method=cg", "method=bicgstab", "method=block-cg", "method=multigrid mg_vectors=4 mg_rounds=1");
  constexpr Coord dims{8, 8, 8, 16};
  const Host host(dims, "threads=1", "action=wilson kappa=0.12");
  const Array b = formula(2, volume(dims) * 12);
  const Solution expected = host.solve(options, b);
  const auto solver = host.solver(options);
  Array x(b.size());

  Countdown countdown{1};
  ok(ql_lattice_set_interrupt(host.lattice.get(), Countdown::ask, &countdown));
  CHECK(ql_solve(solver.get(), nullptr, 1, x.data(), b.data()) == QL_INTERRUPTED);
  CHECK(countdown.questions == 0);
  CHECK(ql_solve(solver.get(), nullptr, 1, x.data(), b.data()) == QL_OK);
  CHECK(countdown.questions < 0);
  CHECK(x == expected.x);

  countdown.questions = 1;
  ok(ql_lattice_set_interrupt(host.lattice.get(), nullptr, nullptr));
  CHECK(ql_solve(solver.get(), nullptr, 1, x.data(), b.data()) == QL_OK);
  CHECK(countdown.questions == 1);
}

TEST_CASE("shifted solves and eigensolves can be interrupted", "[api][interrupt]") {
  constexpr Coord dims{8, 8, 8, 8};
  const Host host(dims, "threads=1", "action=wilson kappa=0.12");
  const auto solver = host.solver("");
  const Array b = formula(2, volume(dims) * 12);
  Array x(b.size());
  Countdown countdown{1};
  ok(ql_lattice_set_interrupt(host.lattice.get(), Countdown::ask, &countdown));
  double number = 0.01;
  CHECK(ql_solve_shifts(solver.get(), nullptr, 1, &number, nullptr, x.data(), b.data()) == QL_INTERRUPTED);
  countdown.questions = 1;
  CHECK(ql_eigensolve(solver.get(), nullptr, 1, &number, nullptr) == QL_INTERRUPTED);
}

}  // namespace interrupt_test
