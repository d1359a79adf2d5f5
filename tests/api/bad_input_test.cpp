// Every function of the C API, with each of its arguments spoilt in turn.
#include <algorithm>
#include <climits>
#include <cmath>
#include <fstream>
#include <optional>
#include <set>

#include "tests/support/api_calls.hpp"
#include "tests/support/catch.hpp"

using namespace ql;
using namespace ql::test;

namespace bad_input_test {
namespace {

using Kind = Argument::Kind;

CallerOptions options_for(const std::string& function) {
  CallerOptions options;
  if (function.ends_with("_setup")) options.solver += " method=multigrid mg_vectors=2 mg_rounds=0";
  return options;
}

/// Gives the values that an argument must be refused with. The same argument of a stranger's call comes second.
using Spoil = std::function<std::vector<Argument>(const Call&, std::size_t at, const Argument& strangers)>;

/// Each refusal must hold these words, change nothing, and leave the good call working. Returns their number.
int refusals(const std::string& words, const Spoil& spoil) {
  Caller stranger;
  const std::vector<Call> strangers = stranger.calls();
  int count = 0;
  for (std::size_t index = 0; index < strangers.size(); ++index) {
    Caller caller(options_for(strangers[index].name));
    const Call call = caller.calls()[index];
    std::optional<Array> before;
    for (std::size_t at = 0; at < call.arguments.size(); ++at)
      for (const Argument& bad : spoil(call, at, strangers[index].arguments[at])) {
        CAPTURE(call.name, at, bad.number);
        if (!before) {
          call.prepare();
          before = caller.state();
        }
        std::vector<Argument> arguments = call.arguments;
        arguments[at] = bad;
        REQUIRE_ERROR(QL_INVALID_ARGUMENT, words, ok(call.run(arguments)));
        CHECK(std::string(ql_last_error()).starts_with(call.name + ": "));
        CHECK(caller.state() == *before);
        ++count;
      }
    if (before) ok(call());
  }
  return count;
}

std::vector<Argument> only_if(bool applies, const std::vector<Argument>& values) {
  return applies ? values : std::vector<Argument>{};
}

}  // namespace

TEST_CASE("the table of calls has every function that takes arguments and can fail on one rank",
          "[bad_input]") {
  std::set<std::string> missing;
  std::ifstream symbols(QL_SYMBOLS);
  for (std::string name; symbols >> name;)
    if (!name.ends_with('_') && !name.ends_with("_destroy")) missing.insert(name);
  for (const Call& call : Caller().calls()) CHECK(missing.erase(call.name) == 1);
  CHECK(missing == std::set<std::string>{"ql_last_error", "ql_version", "ql_lattice_create_mpi",
                                         "ql_lattice_create_mpi_f"});
}

TEST_CASE("every function refuses NULL", "[bad_input]") {
  CHECK(refusals(" is NULL", [](const Call& call, std::size_t at, const Argument&) {
          const Argument& good = call.arguments[at];
          return only_if(good.pointer != nullptr && !good.may_be_null && good.kind != Kind::options,
                         {{good.kind}});
        }) > 100);
}

TEST_CASE("every function refuses a handle of another lattice", "[bad_input]") {
  CHECK(refusals("belongs to another lattice", [](const Call& call, std::size_t at, const Argument& strangers) {
          const auto first = std::ranges::find(call.arguments, Kind::handle, &Argument::kind);
          return only_if(strangers.kind == Kind::handle && &call.arguments[at] != &*first, {strangers});
        }) > 20);
}

TEST_CASE("every function refuses numbers that are not finite", "[bad_input]") {
  const double bad = GENERATE(std::nan(""), -HUGE_VAL);
  Array poison = formula_links(Caller::dims);
  // The longest input is a propagator.
  poison.resize(144 * volume(Caller::dims));
  poison[0] = {1, bad};
  CHECK(refusals("", [&](const Call& call, std::size_t at, const Argument&) {
          const Kind kind = call.arguments[at].kind;
          return only_if(kind == Kind::real || kind == Kind::reals_in, {{kind, poison.data(), bad}});
        }) > 15);
}

TEST_CASE("every function refuses integers out of range, and options that it does not know", "[bad_input]") {
  CHECK(refusals("", [](const Call& call, std::size_t at, const Argument&) {
          return only_if(call.arguments[at].kind == Kind::integer, {{Kind::integer, nullptr, -1},
                                                                    {Kind::integer, nullptr, INT_MIN},
                                                                    {Kind::integer, nullptr, INT_MAX}});
        }) > 30);
  CHECK(refusals("'colour'", [](const Call& call, std::size_t at, const Argument&) {
          return only_if(call.arguments[at].kind == Kind::options, {{Kind::options, "colour=red"}});
        }) > 10);
}

TEST_CASE("an output that overlaps an input is refused, or gives what separate arrays give", "[bad_input]") {
  const Host host(Caller::dims, "", CallerOptions().dirac);
  const auto solver = host.solver("");
  const auto field = host.field("");
  const Array b = formula_spinor(2, host.dims, 4);
  const double one = 1;
  Array shared = b;
  ql_operator* const op = host.op.get();
  Complex* const start = shared.data();
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "overlaps", ok(ql_apply(op, QL_M, nullptr, 2, start + 1, start)));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "overlaps", ok(ql_solve(solver.get(), nullptr, 2, start, start + 400)));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "overlaps",
                ok(ql_solve_shifts(solver.get(), nullptr, 1, &one, nullptr, start, start)));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "different fields",
                ok(ql_field_apply(op, QL_M, field.get(), field.get())));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "different fields",
                ok(ql_field_solve(solver.get(), field.get(), field.get())));
  CHECK(shared == b);

  using InPlace = std::function<int(void* out, const void* in)>;
  for (const InPlace& call : std::vector<InPlace>{
           [&](void* out, const void* in) { return ql_apply(op, QL_NORMAL, nullptr, 4, out, in); },
           [&](void* out, const void* in) { return ql_solve(solver.get(), nullptr, 4, out, in); },
           [&](void* out, const void* in) { return ql_force(op, QL_M, nullptr, 1, &one, out, in, in); }}) {
    Array apart = shared = b;
    ok(call(apart.data(), b.data()));
    ok(call(shared.data(), shared.data()));
    CHECK(shared == apart);
  }
}

TEST_CASE("a singular diagonal term fails what needs its inverse, until the mass is changed", "[bad_input]") {
  const std::set<std::string> need_inverse{"ql_solve",          "ql_solver_setup", "ql_solver_write_setup",
                                           "ql_solver_deflate", "ql_force",        "ql_site_log_det",
                                           "ql_field_solve"};
  const std::vector<Call> all = Caller().calls();
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (!need_inverse.contains(all[index].name)) continue;
    CAPTURE(all[index].name);
    CallerOptions options = options_for(all[index].name);
    options.dirac = "action=clover mass=1 csw=0";
    Caller caller(options);
    const Call call = caller.calls()[index];
    const auto set_mass = [&](double mass) {
      for (const Call& setter : caller.calls())
        if (setter.name == "ql_operator_set")
          ok(setter.run({setter.arguments[0], {Kind::text, "mass"}, {Kind::real, nullptr, mass}}));
    };
    call.prepare();
    set_mass(-4);
    REQUIRE_ERROR(QL_SINGULAR, "diagonal term", ok(call()));
    set_mass(1);
    ok(call());
  }
}

TEST_CASE("with a zero mode in the source every method says that it has not converged", "[bad_input]") {
  const Coord dims = Caller::dims;
  const Host host(serial_lattice(dims), dims, unit_links(dims), "action=wilson mass=0 boundary=1,1,1,1");
  const Array b = formula_spinor(2, dims) + Array(volume(dims) * 12, 1);
  const std::string options = GENERATE("method=auto", "method=cg", "method=bicgstab", "method=block-cg",
                                       "method=multigrid mg_vectors=2", "deflate=1", "system=normal");
  CAPTURE(options);
  const Solution solution = host.solve(options + " max_iterations=100", b);
  CHECK(solution.status == QL_NOT_CONVERGED);
  CHECK(std::isfinite(length(solution.x)));
  CHECK(solution.residual <= 1);
}

TEST_CASE("a number that does not suit a solver's other options is refused when it is set", "[bad_input]") {
  const Host host(Caller::dims, "", CallerOptions().dirac);
  const auto solver = host.solver("");
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "without method=multigrid",
                ok(ql_solver_set(solver.get(), "mg_steps", 2)));
  Array x = formula_spinor(2, host.dims);
  CHECK(ql_solve(solver.get(), nullptr, 1, x.data(), x.data()) == QL_OK);
}

TEST_CASE("a narrow field refuses numbers beyond the range of floats", "[bad_input]") {
  const Host host(Caller::dims, "", CallerOptions().dirac);
  const auto field = host.field(GENERATE("precision=32", "precision=16"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "not finite in 32 bits",
                ok(ql_field_import(field.get(), nullptr, (1e39 * formula_spinor(2, host.dims)).data())));
}

}  // namespace bad_input_test
