// Numbers at the ends of a precision's range give the right result or an error.
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace {

constexpr Coord range_dims{4, 2, 2, 4};

Array exported(const Handle<ql_field>& field, std::size_t size) {
  Array numbers(size);
  ok(ql_field_export(field.get(), nullptr, numbers.data()));
  return numbers;
}

void scale(const Handle<ql_field>& field, double factor) {
  const std::array a{factor, 0.0};
  const std::array b{0.0, 0.0};
  ok(ql_field_axpby(field.get(), a.data(), field.get(), b.data(), field.get()));
}

}  // namespace

TEST_CASE("a narrow field keeps its digits at any size", "[api]") {
  const int bits = GENERATE(32, 16);
  const double size = GENERATE(1e-32, 1e-100, 1e30);
  CAPTURE(bits, size);
  const double tolerance = bits == 32 ? 2e-6 : 1e-3;
  const Host host(range_dims, "", "action=wilson mass=0.5");
  const Array psi = formula_spinor(2, range_dims);
  const std::string options = fmt::format("precision={}", bits);
  const auto field = host.field(options);
  const auto other = host.field(options);
  const auto wide = host.field("");
  const auto holds = [&](const Handle<ql_field>& which, const Array& expected) {
    return distance(1 / size * exported(which, psi.size()), expected) < tolerance;
  };

  ok(ql_field_import(field.get(), nullptr, (size * psi).data()));
  CHECK(holds(field, psi));
  ok(ql_field_apply(host.op.get(), QL_M, other.get(), field.get()));
  CHECK(holds(other, host.apply(QL_M, psi)));
  Complex product;
  ok(ql_field_dot(field.get(), field.get(), reinterpret_cast<double*>(&product)));
  CHECK(std::abs(product / size / size / dot(psi, psi) - 1.0) < tolerance);
  ok(ql_field_copy(wide.get(), field.get()));
  CHECK(holds(wide, psi));
  ok(ql_field_copy(other.get(), wide.get()));
  CHECK(holds(other, psi));
  const auto odd = host.field(options + " sites=odd");
  ok(ql_field_copy(odd.get(), wide.get()));
  ok(ql_field_copy(other.get(), odd.get()));
  CHECK(holds(other, psi));

  ok(ql_field_import(field.get(), nullptr, psi.data()));
  for (int step = 0; step < 8; ++step) scale(field, std::pow(size, 1.0 / 8));
  CHECK(holds(field, psi));
  scale(field, 1 / size);
  CHECK(distance(exported(field, psi.size()), psi) < tolerance);
}

TEST_CASE("a long recurrence whose terms cancel does not drift out of a narrow field's range", "[api]") {
  const Host host(range_dims, "", "action=wilson mass=0.5");
  const Array psi = formula_spinor(2, range_dims);
  const auto field = host.field("precision=32");
  ok(ql_field_import(field.get(), nullptr, psi.data()));
  const std::array two{2.0, 0.0};
  const std::array minus_one{-1.0, 0.0};
  for (int step = 0; step < 300; ++step)
    ok(ql_field_axpby(field.get(), two.data(), field.get(), minus_one.data(), field.get()));
  CHECK(distance(exported(field, psi.size()), psi) < 1e-7);
}

TEST_CASE("a narrow field follows a norm that an operator or a cancellation changes step by step", "[api]") {
  const Host host(range_dims, "", "action=wilson mass=20");
  const Array psi = formula_spinor(2, range_dims);
  const auto after = [&](int bits, double kept, double applied) {
    const std::string options = fmt::format("precision={}", bits);
    const auto x = host.field(options);
    const auto y = host.field(options);
    const std::array a{kept, 0.0};
    const std::array b{applied, 0.0};
    ok(ql_field_import(x.get(), nullptr, psi.data()));
    for (int step = 0; step < 70; ++step) {
      ok(ql_field_apply(host.op.get(), QL_M, y.get(), x.get()));
      ok(ql_field_axpby(x.get(), a.data(), x.get(), b.data(), y.get()));
    }
    return length(exported(x, psi.size()));
  };
  for (const int bits : {32, 16}) {
    CHECK(std::abs(after(bits, 1, -1.0 / 24) / after(64, 1, -1.0 / 24) - 1) < 0.01);
    CHECK(std::abs(after(bits, 0, 1) / after(64, 0, 1) - 1) < 0.01);
  }
}

TEST_CASE("a result that has overflowed is an error wherever it leaves the library", "[api]") {
  const Host host(range_dims, "", "action=wilson mass=1e30");
  const Array huge = 1e300 * formula_spinor(2, range_dims);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "not finite", host.apply(QL_M, huge));

  const auto floats = make(ql_layout_create, ql_layout_destroy, host.lattice.get(), "precision=32");
  std::vector<float> narrow(2 * huge.size(), 1e20F);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "not finite",
                ok(ql_apply(host.op.get(), QL_M, floats.get(), 1, narrow.data(), narrow.data())));

  const auto in = host.field("");
  const auto out = host.field("");
  ok(ql_field_import(in.get(), nullptr, huge.data()));
  ok(ql_field_apply(host.op.get(), QL_M, out.get(), in.get()));
  Complex product;
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "not finite", exported(out, huge.size()));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "overflowed",
                ok(ql_field_dot(in.get(), in.get(), reinterpret_cast<double*>(&product))));
  Array force(volume(range_dims) * 36);
  const double weight = 1;
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "not finite",
                ok(ql_force(host.op.get(), QL_M, nullptr, 1, &weight, force.data(), huge.data(), huge.data())));
}
