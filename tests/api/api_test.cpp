#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <thread>

#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace api_test {
namespace {

constexpr Coord dims{4, 2, 4, 4};
constexpr const char* clover = "action=clover kappa=0.12 csw=1";

}  // namespace

TEST_CASE("handles can be destroyed in any order", "[api]") {
  const Array b = formula_spinor(2, dims);
  const Array expected = Host(dims, "", clover).solve("", b).x;
  auto host = std::make_unique<Host>(dims, "", clover);
  const auto layout = make(ql_layout_create, ql_layout_destroy, host->lattice.get(), nullptr);
  const auto solver = host->solver("");
  host->lattice.reset();
  host->gauge.reset();
  host.reset();
  Array x(b.size());
  ok(ql_solve(solver.get(), layout.get(), 1, x.data(), b.data()));
  CHECK(x == expected);
}

TEST_CASE("an operator follows its links and parameters, and a solver keeps nothing between solves", "[api]") {
  const Array b = formula_spinor(2, dims);
  const Host host(dims, "", "action=clover");
  const auto solver = host.solver("");
  const auto solved = [&] {
    Array x = b;
    ok(ql_solve(solver.get(), nullptr, 1, x.data(), x.data()));
    return x;
  };
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "needs mass or kappa", solved());
  ok(ql_operator_set(host.op.get(), "mass", 0.3));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "csw has no default", solved());
  ok(ql_operator_set(host.op.get(), "csw", 1));
  CHECK(solved() == Host(dims, "", "action=clover mass=0.3 csw=1").solve("", b).x);

  ok(ql_operator_set(host.op.get(), "kappa", 0.11));
  ok(ql_operator_set(host.op.get(), "twist_y", 0.5));
  const char* const changed = "action=clover kappa=0.11 csw=1 twist=0,0.5,0,0";
  CHECK(solved() == Host(dims, "", changed).solve("", b).x);

  // These links cannot be compressed.
  const Array other = 1.01 * formula_links(dims, 8);
  ok(ql_gauge_import(host.gauge.get(), nullptr, other.data()));
  ok(ql_solver_set(solver.get(), "tolerance", 1e-5));
  CHECK(solved() == Host(serial_lattice(dims), dims, other, changed).solve("tolerance=1e-5", b).x);
}

TEST_CASE("the clover term can come from other links", "[api]") {
  const Host host(dims, "", clover);
  const Array psi = formula(2, volume(dims) * 6);
  const Array hop = host.apply(QL_HOP_EO, psi);
  CHECK(distance(host.apply(QL_SITE_EE, psi), psi) > 0.01);
  auto unit = make(ql_gauge_create, ql_gauge_destroy, host.lattice.get(), nullptr);
  ok(ql_gauge_import(unit.get(), nullptr, unit_links(dims).data()));
  ok(ql_operator_set_links(host.op.get(), "clover", unit.get()));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "role 'long'",
                ok(ql_operator_set_links(host.op.get(), "long", unit.get())));
  unit.reset();
  CHECK(host.apply(QL_SITE_EE, psi) == psi);
  CHECK(host.apply(QL_HOP_EO, psi) == hop);
}

TEST_CASE("a float array is judged as it is returned", "[api]") {
  const Host host(dims, "", clover);
  const auto floats = make(ql_layout_create, ql_layout_destroy, host.lattice.get(), "precision=32");
  const Array wide = formula_spinor(2, dims);
  const std::vector<std::complex<float>> b(wide.begin(), wide.end());
  std::vector<std::complex<float>> x(b.size());
  REQUIRE_ERROR(QL_NOT_CONVERGED, "floats cannot hold",
                ok(ql_solve(host.solver("").get(), floats.get(), 1, x.data(), b.data())));

  const auto solver = host.solver("tolerance=1e-7");
  double reported = 0;
  ok(ql_solve(solver.get(), floats.get(), 1, x.data(), b.data()));
  ok(ql_solver_get(solver.get(), "residual", &reported));
  CHECK(std::abs(distance(host.apply(QL_M, {x.begin(), x.end()}), {b.begin(), b.end()}) / reported - 1) < 1e-6);
}

TEST_CASE("resident fields copy between precisions and parities, and combine", "[api]") {
  const Host host(dims, "", clover);
  const Array psi = formula_spinor(2, dims);
  const auto whole = host.field("");
  const auto odd = host.field("sites=odd precision=32");
  ok(ql_field_import(whole.get(), nullptr, psi.data()));
  ok(ql_field_copy(odd.get(), whole.get()));
  const std::array<double, 4> factors{0, 2, 1, 0};
  ok(ql_field_axpby(odd.get(), factors.data(), odd.get(), &factors[2], odd.get()));
  ok(ql_field_copy(whole.get(), odd.get()));

  Array result(psi.size());
  ok(ql_field_export(whole.get(), nullptr, result.data()));
  CHECK(part_of(result, dims, Sites::even) == part_of(psi, dims, Sites::even));
  CHECK(distance(part_of(result, dims, Sites::odd), Complex(1, 2) * part_of(psi, dims, Sites::odd)) < 1e-7);
  std::array<double, 2> product{};
  ok(ql_field_dot(whole.get(), whole.get(), product.data()));
  CHECK(std::abs(product[0] / dot(result, result).real() - 1) < 1e-14);
}

TEST_CASE("a refusal names its cause, and leaves the handles as they were", "[api]") {
  const Host host(dims, "", clover);
  const Array b = formula_spinor(2, dims);
  const Array before = host.solve("", b).x;
  const auto solver = host.solver("");
  const auto odd = host.field("sites=odd");
  const auto empty = make(ql_gauge_create, ql_gauge_destroy, host.lattice.get(), nullptr);
  Array x(2 * b.size());
  Array poison = formula_links(dims, 3);
  poison[36 + 9] = std::nan("");
  double value = -1;
  ql_operator* const op = host.op.get();

  const std::vector<std::pair<std::string, std::function<int()>>> cases{
      {"in is NULL", [&] { return ql_apply(op, QL_M, nullptr, 1, x.data(), nullptr); }},
      {"28 is not a part", [&] { return ql_apply(op, 28, nullptr, 1, x.data(), b.data()); }},
      {"count is 0", [&] { return ql_apply(op, QL_M, nullptr, 0, x.data(), b.data()); }},
      {"b holds numbers that are not finite",
       [&] { return ql_solve(solver.get(), nullptr, 1, x.data(), poison.data()); }},
      {"shifts[0] is -1",
       [&] { return ql_solve_shifts(solver.get(), nullptr, 1, &value, nullptr, x.data(), b.data()); }},
      {"no finished solve", [&] { return ql_solver_get(solver.get(), "residual", &value); }},
      {"the link in y at site 1,0,0,0 is not finite",
       [&] { return ql_gauge_import(host.gauge.get(), nullptr, poison.data()); }},
      {"no links yet", [&] { return ql_gauge_plaquette(empty.get(), &value); }},
      {"beta has no default", [&] { return ql_gauge_heatbath(host.gauge.get(), nullptr); }},
      {"unknown operator option 'kapa'", [&] { return ql_operator_set(op, "kapa", 1); }},
      {"must have sites=even", [&] { return ql_field_apply(op, QL_HOP_EO, odd.get(), odd.get()); }},
  };
  for (const auto& bad : cases) REQUIRE_ERROR(QL_INVALID_ARGUMENT, bad.first, ok(bad.second()));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "not both", Host(dims, "", "action=wilson mass=1 kappa=1"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "use action=clover", Host(dims, "", "action=wilson csw=1"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "method=cg", host.solver("system=normal method=bicgstab"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "not valid in z", serial_lattice({4, 4, 5, 4}));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "too large", serial_lattice({1024, 1024, 1024, 1024}));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "needs 2 ranks", serial_lattice(dims, "ranks=1,1,1,2"));

  x.resize(b.size());
  ok(ql_solve(solver.get(), nullptr, 1, x.data(), b.data()));
  CHECK(x == before);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "the choices are applications, gflops, iterations",
                ok(ql_solver_get(solver.get(), "flops", &value)));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "out of range", ok(ql_solver_get_at(solver.get(), "residual", 1, &value)));
}

TEST_CASE("each thread has its own last error", "[api]") {
  ql_gauge_plaquette(nullptr, nullptr);
  std::string other;
  std::thread([&] {
    other = ql_last_error();
    ql_solver_set(nullptr, "tolerance", 1);
  }).join();
  CHECK(other.empty());
  CHECK(std::string(ql_last_error()) == "ql_gauge_plaquette: gauge is NULL");
}

TEST_CASE("the environment gives defaults that the caller's options override", "[api]") {
  const auto backend = [](const char* options) {
    const char* name = nullptr;
    ok(ql_lattice_backend(serial_lattice(dims, options).get(), &name));
    return std::string(name);
  };
  setenv("QUARKLINE_OPTIONS", "backend=qpx", 1);
  CHECK(backend("") == "qpx");
  setenv("QUARKLINE_BACKEND", "Scalar", 1);
  CHECK(backend("") == "scalar");
  CHECK(backend("backend=qpx") == "qpx");
  setenv("QUARKLINE_OPTIONS", "thread=2", 1);
  const std::string error = error_of([&] { backend(""); });
  unsetenv("QUARKLINE_OPTIONS");
  unsetenv("QUARKLINE_BACKEND");
  CHECK(error.find("QUARKLINE_OPTIONS: unknown lattice option 'thread'") != std::string::npos);
}

TEST_CASE("the log says when links cannot be compressed, and when threads are too many", "[api]") {
  const Host host(serial_lattice(dims, "threads=1"), dims, 1.000001 * formula_links(dims), clover);
  std::string log;
  const ql_log_function append = [](int, const char* message, void* context) {
    *static_cast<std::string*>(context) += message;
  };
  ok(ql_lattice_set_log(host.lattice.get(), append, &log));
  host.apply(QL_M, formula_spinor(2, dims));
  CHECK(log.starts_with("64-bit links keep 18 reals"));
  ok(ql_lattice_set_log(serial_lattice(dims, "threads=4096").get(), append, &log));
  CHECK(log.find("oversubscribed") != std::string::npos);
}

TEST_CASE("the inner product of 32-bit fields has the range of doubles", "[api]") {
  const Host host(dims, "", clover);
  const auto field = host.field("precision=32");
  const Array psi = GENERATE(1e-25, 1e25) * formula_spinor(2, dims);
  std::array<double, 2> product{};
  ok(ql_field_import(field.get(), nullptr, psi.data()));
  ok(ql_field_dot(field.get(), field.get(), product.data()));
  CHECK(std::abs(product[0] / dot(psi, psi).real() - 1) < 1e-7);
}

}  // namespace api_test
