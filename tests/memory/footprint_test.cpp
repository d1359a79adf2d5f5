#include <algorithm>
#include <climits>
#include <functional>

#include "tests/support/catch.hpp"
#include "tests/support/footprint.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

TEST_CASE("a thousand cycles of create, solve and destroy leave nothing behind", "[footprint]") {
  constexpr std::array actions{std::pair{"action=clover kappa=0.05 csw=1", 12},
                               std::pair{"action=mobius mass=0.5 m5=1 b=1.5 c=0.5 ls=2", 24},
                               std::pair{"action=staggered mass=2 c3=0.1", 3},
                               std::pair{"action=brillouin mass=2", 12}};
  const auto cycles = [&](int count) {
    for (int cycle = 0; cycle < count; ++cycle) {
      // The larger lattice has fields with pages of their own.
      const Coord dims = cycle % 100 == 0 ? Coord{4, 4, 4, 8} : Coord{2, 2, 2, 2};
      const auto [action, site_size] = actions[cycle % actions.size()];
      const Host host(dims, cycle % 5 == 0 ? "threads=2 partition=0,0,0,1" : "threads=1", action);
      const char* const options =
          cycle % 20 == 8 ? "method=multigrid mg_vectors=2 tolerance=0.01" : "tolerance=0.01";
      REQUIRE(host.solve(options, formula(2, volume(dims) * site_size)).status == QL_OK);
    }
  };
  cycles(100);
  const Footprint before;
  cycles(1000);
  const Footprint after;
  CHECK(after.heap <= before.heap);
  CHECK(after.mapped - before.mapped < 2 << 20);
  CHECK(after.files == before.files);
}

TEST_CASE("after a sweep of ls a solver keeps little more than the largest needs", "[footprint]") {
  constexpr Coord dims{4, 4, 4, 4};
  constexpr int largest = 40;
  const Array b = formula_spinor(2, dims);
  Array x(b.size());
  const auto kept_after = [&](int first) {
    const Host host(dims, "threads=1 partition=0,0,0,1", "action=mobius mass=0.9 m5=1 b=1 c=0 ls=2");
    const auto solver = host.solver("system=physical tolerance=0.1");
    const Footprint before;
    for (int ls = first; ls <= largest; ++ls) {
      ok(ql_operator_set(host.op.get(), "ls", ls));
      ok(ql_solve(solver.get(), nullptr, 1, x.data(), b.data()));
    }
    return Footprint().mapped - before.mapped;
  };
  const std::int64_t needed = kept_after(largest);
  CHECK(kept_after(2) < 2 * needed);
}

TEST_CASE("what is beyond a limit is refused at once, and what is beyond the memory says so", "[footprint]") {
  const Host host({4, 4, 4, 4}, "threads=1", "action=mobius mass=0.1 m5=1.8 b=1 c=0 ls=8");
  const auto solver = host.solver("");
  Array x = formula(2, volume(host.dims) * 96);
  const Array before = host.apply(QL_M, x);
  const auto refused = [](int status, const char* words, const std::function<void()>& call) {
    const MemoryCap cap(16 << 20);
    REQUIRE_ERROR(status, words, call());
  };
  ql_operator* const op = host.op.get();
  constexpr int invalid = QL_INVALID_ARGUMENT;
  refused(invalid, "from 2 to 16384", [] { serial_lattice({2, 2, 2, 16386}); });
  refused(invalid, "from 2 to 16384", [] { serial_lattice({INT_MAX - 1, INT_MAX - 1, INT_MAX - 1, 2}); });
  refused(invalid, "each can hold 268435456 sites", [] { serial_lattice({128, 128, 128, 130}); });
  refused(invalid, "to 1024", [&] { ok(ql_operator_set(op, "ls", 1025)); });
  refused(invalid, "to 4096", [&] { host.field("count=4097"); });
  refused(invalid, "to 4096", [&] { ok(ql_apply(op, QL_M, nullptr, INT_MAX, x.data(), x.data())); });
  refused(invalid, "to 4096", [&] { ok(ql_solve(solver.get(), nullptr, 4097, x.data(), x.data())); });
  refused(invalid, "to 64", [&] { host.solver("batch=65"); });
  refused(invalid, "to 128", [&] { host.solver("method=multigrid mg_vectors=129"); });
  refused(QL_OUT_OF_MEMORY, "out of memory", [] { serial_lattice({128, 128, 128, 128}, "threads=1"); });
  refused(QL_OUT_OF_MEMORY, "for the links of this lattice",
          [] { serial_lattice({16, 16, 16, 16}, "threads=1"); });
  refused(QL_OUT_OF_MEMORY, "cannot allocate 1536.0 MiB", [&] { host.field("count=4096"); });
  CHECK(host.apply(QL_M, x) == before);
}

TEST_CASE("a field and an array above 4 GiB hold what small ones do", "[.][large]") {
  constexpr int count = 128;
  const Host host({16, 16, 16, 44}, "", "action=clover kappa=0.1 csw=1");
  const Array one = formula_spinor(2, host.dims);
  Array all(one.size() * count);
  REQUIRE(all.size() * sizeof(Complex) > std::size_t{1} << 32);
  for (int source = 0; source < count; ++source)
    std::ranges::copy(Complex(source + 1) * one, all.begin() + source * std::ssize(one));

  const auto in = host.field(fmt::format("count={}", count));
  const auto out = host.field(fmt::format("count={}", count));
  ok(ql_field_import(in.get(), nullptr, all.data()));
  ok(ql_field_apply(host.op.get(), QL_M, out.get(), in.get()));
  ok(ql_field_export(out.get(), nullptr, all.data()));
  Array squares(count);
  ok(ql_field_dot(out.get(), out.get(), reinterpret_cast<double*>(squares.data())));

  const Array expected = host.apply(QL_M, one);
  for (const int source : {0, count / 2, count - 1}) {
    CHECK(distance(column(all, source, count), Complex(source + 1) * expected) < 1e-14);
    CHECK(std::abs(std::sqrt(squares[source].real()) / (source + 1) / length(expected) - 1) < 1e-12);
  }
}
