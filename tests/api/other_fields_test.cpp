// Hosts' arrays of domain-wall and staggered fields.
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace {

constexpr Coord wall_box{4, 2, 2, 4};
constexpr std::int64_t wall_sites = volume(wall_box);
constexpr const char* three_slices = "action=mobius mass=0.1 m5=1.8 b=1.5 c=0.5 ls=3";

}  // namespace

TEST_CASE("s can lie inside or outside the sites, with a stride, or in arrays of its own", "[api]") {
  const Host host(wall_box, "", three_slices);
  const Array psi = formula_spinor(2, wall_box, 6);
  const Array expected = host.apply(QL_M, psi, 2);
  // In numbers: from one field, site, s, spin and colour to the next.
  using Steps = std::array<std::int64_t, 5>;
  constexpr std::int64_t slice = wall_sites * 12;
  const auto [options, steps] = GENERATE_COPY(
      table<std::string, Steps>({{"s_order=outer", {3 * slice, 12, slice, 3, 1}},
                                 {"spinor_order=site,field,colour,spin", {12, 72, 24, 1, 4}},
                                 {"s_stride=208", {39 * wall_sites, 39, 13, 3, 1}},
                                 {"s_order=outer padding=2", {3 * slice + 72, 12, slice + 24, 3, 1}},
                                 {"separate=s,fields", {4 * slice, 12, slice + 5, 3, 1}}}));
  CAPTURE(options);
  const auto arranged = [&](const Array& plain) {
    Array own(8 * slice);
    for (std::int64_t k = 0; k < std::ssize(plain); ++k)
      own[k / (3 * slice) * steps[0] + k / 36 % wall_sites * steps[1] + k / 12 % 3 * steps[2] +
          k / 3 % 4 * steps[3] + k % 3 * steps[4]] = plain[k];
    return own;
  };
  Array own = arranged(psi);
  std::array<Complex*, 6> pointers{};
  for (int i = 0; i < 6; ++i) pointers[i] = own.data() + i / 3 * steps[0] + i % 3 * steps[2];
  void* const data = options.starts_with("separate") ? static_cast<void*>(pointers.data()) : own.data();
  const auto layout = make(ql_layout_create, ql_layout_destroy, host.lattice.get(), options.c_str());
  ok(ql_apply(host.op.get(), QL_M, layout.get(), 2, data, data));
  CHECK(own == arranged(expected));
}

TEST_CASE("a layout's gamma matrices act on every slice, and not on staggered fields", "[api]") {
  const auto with_plus = [](const Host& host, Array field) {
    const auto layout = make(ql_layout_create, ql_layout_destroy, host.lattice.get(), "projector=plus");
    ok(ql_apply(host.op.get(), QL_M, layout.get(), 1, field.data(), field.data()));
    return field;
  };
  const Host wall(wall_box, "", three_slices);
  const Array psi = formula_spinor(2, wall_box, 3);
  CHECK(distance(with_plus(wall, psi), gamma5(wall.apply(QL_M, gamma5(psi)))) < 1e-15);
  const Host staggered(wall_box, "", "action=staggered mass=0.1");
  const Array chi = formula(2, wall_sites * 3);
  CHECK(with_plus(staggered, chi) == staggered.apply(QL_M, chi));
}

TEST_CASE("the convention check knows domain walls and staggered quarks", "[api]") {
  const auto [ours, theirs, site_size, cause] = GENERATE(table<std::string, std::string, int, std::string>(
      {{three_slices, " gamma5=-1", 36, "s runs the other way"},
       {three_slices, " boundary=1,1,1,1", 36, "boundary sign in t"},
       {"action=staggered mass=0.1 phases=plain", " convention=milc", 3, "is 2 times ours"}}));
  const Array in = formula(2, wall_sites * site_size);
  const Array result = Host(wall_box, "", ours + theirs).apply(QL_M, in);
  REQUIRE_ERROR(QL_MISMATCH, cause,
                ok(ql_operator_check(Host(wall_box, "", ours).op.get(), QL_M, nullptr, result.data(), in.data(),
                                     nullptr)));
}
