// Shifts, smearing and contractions, through the C API.
#include "tests/support/catch.hpp"
#include "tests/support/measurements.hpp"

using namespace ql;
using namespace ql::test;

namespace measure_kernels_test {
namespace {

constexpr Coord dims{4, 2, 2, 4};
constexpr std::array<int, 3> no_momentum{};

double* reals(Array& array) { return reinterpret_cast<double*>(array.data()); }

}  // namespace

TEST_CASE("shifts, smearing and contractions follow their formulas on every back end", "[measure][gpu]") {
  // The lanes of a vector span several time slices on the first lattice, and lie on one slice on the last.
  const auto [shape, options] = GENERATE(std::pair{Coord{2, 2, 2, 6}, "threads=1"},
                                         std::pair{dims, "threads=2 partition=1,0,1,1 reproducible=on"},
                                         std::pair{Coord{8, 4, 4, 2}, "threads=3"});
  for (const std::string& backend : backend_names()) {
    CAPTURE(backend, options);
    const Host host(shape, fmt::format("backend={} {}", backend, options), measured_action);
    CHECK(shift_error(host) < 1e-14);
    CHECK(smearing_error(host) < 1e-14);
    CHECK(bilinear_error(host) < 1e-14);
    CHECK(meson_error(host) < 1e-14);
    CHECK(baryon_error(host) < 1e-14);
  }
}

TEST_CASE("narrow fields are shifted, smeared and contracted in their own precision", "[measure][gpu]") {
  const auto [precision, tolerance] =
      GENERATE(std::pair{"precision=32", 1e-6}, std::pair{"precision=16", 1e-4});
  const Array psi = formula_spinor(2, dims);
  const Array moved = shifted(dims, psi, 12, 7);
  const Array expected = moved + 1.0 / 16 * laplacian_of(dims, moved, 12);
  for (const std::string& backend : backend_names()) {
    const Host host(dims, "partition=1,0,0,0 backend=" + backend, measured_action);
    const auto x = host.field(precision);
    const auto y = host.field(precision);
    ok(ql_field_import(x.get(), nullptr, psi.data()));
    ok(ql_field_shift(host.op.get(), 3, QL_BACKWARD, y.get(), x.get()));
    ok(ql_field_smear(host.op.get(), "width=0.5 steps=1", x.get(), y.get()));
    Array found(psi.size());
    ok(ql_field_export(x.get(), nullptr, found.data()));
    CHECK(distance(found, expected) < tolerance);
    Array sums(std::size_t{16} * dims[3]);
    ok(ql_field_contract(x.get(), x.get(), 1, no_momentum.data(), reals(sums)));
    CHECK(std::abs((sums[0] + sums[1] + sums[2] + sums[3]) / dot(expected, expected) - 1.0) < tolerance);
  }
}

TEST_CASE("staggered quarks are smeared over two links, and have no gamma matrices", "[measure][gpu]") {
  constexpr Coord shape{6, 4, 2, 2};
  const Array chi = formula(2, 3 * volume(shape));
  for (const std::string& backend : backend_names()) {
    const Host host(shape, "partition=1,0,1,0 backend=" + backend,
                    std::string(measured_action) + " action=staggered");
    Array found(chi.size());
    ok(ql_smear(host.op.get(), "width=1 steps=1 momentum_x=0.5", nullptr, 1, found.data(), chi.data()));
    CHECK(distance(found, chi + 1.0 / 16 * laplacian_of(shape, chi, 3, {0.5, 0, 0}, 2)) < 1e-14);
    Array sums(shape[3]);
    ok(ql_contract(host.op.get(), nullptr, 1, chi.data(), found.data(), 1, no_momentum.data(), reals(sums)));
    CHECK(distance(sums, {dot(column(chi, 0, 2), column(found, 0, 2)),
                          dot(column(chi, 1, 2), column(found, 1, 2))}) < 1e-14);
  }
}

TEST_CASE("threads that smear separate fields and slices give what one sweep over all gives", "[measure]") {
  constexpr Coord shape{8, 4, 4, 4};
  constexpr int count = 7;
  const std::string options = GENERATE("width=1 steps=3", "width=1 steps=4 slice=2");
  const auto smeared_with = [&](const char* lattice) {
    Array psi = formula_spinor(2, shape, count);
    ok(ql_smear(Host(shape, lattice, measured_action).op.get(), options.c_str(), nullptr, count, psi.data(),
                psi.data()));
    return psi;
  };
  CHECK(smeared_with("threads=2") == smeared_with("threads=1 partition=0,0,1,0"));
}

TEST_CASE("smearing follows a change of the links and of its options", "[measure]") {
  const Host host(serial_lattice(dims), dims, unit_links(dims), measured_action);
  const Array psi = formula_spinor(2, dims);
  const auto smeared = [&](const Host& own, const char* options) {
    Array found(psi.size());
    ok(ql_smear(own.op.get(), options, nullptr, 1, found.data(), psi.data()));
    return found;
  };
  smeared(host, "width=0.5 steps=1");
  ok(ql_gauge_import(host.gauge.get(), nullptr, formula_links(dims).data()));
  CHECK(distance(smeared(host, "width=0.5 steps=1"), psi + 1.0 / 16 * laplacian_of(dims, psi, 12)) < 1e-14);
  const Array on_stout_links = smeared(host, "width=0.5 steps=1 stout_steps=2 rho=0.1");
  ok(ql_gauge_smear(host.gauge.get(), host.gauge.get(), "stout_steps=2 rho=0.1 smear_dims=3"));
  CHECK(distance(on_stout_links, smeared(host, "width=0.5 steps=1")) < 1e-14);

  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "at least 24 steps", smeared(host, "width=4 steps=20"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "from 0 to 3", smeared(host, "width=1 steps=2 slice=4"));
}

TEST_CASE("no shift leads onto or off an open boundary", "[measure]") {
  const Host host(dims, "time_boundary=open", measured_action);
  const Array psi = formula_spinor(2, dims);
  Array found(psi.size());
  ok(ql_shift(host.op.get(), 3, QL_FORWARD, nullptr, 1, found.data(), psi.data()));
  CHECK(distance(column(found, 1, 4), column(shifted(dims, psi, 12, 6), 1, 4)) < 1e-14);
  for (const int t : {0, 2, 3}) CHECK(length(column(found, t, 4)) == 0);
}

TEST_CASE("more momenta and fields than one sweep takes give what each gives alone", "[measure]") {
  constexpr int count = 14;
  constexpr int waves = 35;
  const Host host(dims, "", measured_action);
  const Array x = formula_spinor(2, dims, count);
  std::vector<int> momenta;
  for (int p = 0; p < waves; ++p) momenta.insert(momenta.end(), {p, -p / 2, p / 4});
  Array all(std::size_t{count} * waves * 16 * dims[3]);
  ok(ql_contract(host.op.get(), nullptr, count, x.data(), x.data(), waves, momenta.data(), reals(all)));
  for (const auto& [i, p] : {std::pair{0, 1}, std::pair{5, 19}, std::pair{count - 1, waves - 1}}) {
    const Array own = column(x, i, count);
    Array one(std::size_t{16} * dims[3]);
    ok(ql_contract(host.op.get(), nullptr, 1, own.data(), own.data(), 1, &momenta[std::size_t{3} * p],
                   reals(one)));
    CHECK(distance(column(all, i * waves + p, count * waves), one) < 1e-14);
  }
}

TEST_CASE("hadrons do not depend on the gamma basis in which the propagator was solved for", "[measure]") {
  const Host host(dims, "", measured_action);
  const auto solver = host.solver("tolerance=1e-14");
  const auto hadrons_in = [&](const char* basis) {
    const auto layout = make(ql_layout_create, ql_layout_destroy, host.lattice.get(), basis);
    Array propagator(144 * volume(dims));
    for (int k = 0; k < 12; ++k) propagator[k * 12 * volume(dims) + k] = 1;
    const auto sources = host.field("count=12");
    ok(ql_field_import(sources.get(), layout.get(), propagator.data()));
    ok(ql_solve(solver.get(), layout.get(), 12, propagator.data(), propagator.data()));
    Array mesons(std::size_t{256} * dims[3]);
    Array baryons(std::size_t{32} * dims[3]);
    ok(ql_mesons(host.lattice.get(), layout.get(), propagator.data(), propagator.data(), 1, no_momentum.data(),
                 reals(mesons)));
    ok(ql_baryons(host.lattice.get(), layout.get(), propagator.data(), propagator.data(), 1, no_momentum.data(),
                  reals(baryons)));

    // A resident propagator must remember the basis of its sources through a solve and a copy.
    const auto solutions = host.field("count=12");
    const auto copied = host.field("count=12");
    ok(ql_field_solve(solver.get(), solutions.get(), sources.get()));
    ok(ql_field_copy(copied.get(), solutions.get()));
    Array of_fields(mesons.size());
    ok(ql_field_mesons(copied.get(), solutions.get(), 1, no_momentum.data(), reals(of_fields)));
    CHECK(distance(of_fields, mesons) < 1e-12);
    return joined({mesons, baryons});
  };
  CHECK(distance(hadrons_in("basis=dirac-pauli"), hadrons_in("")) < 1e-12);
}

TEST_CASE("the API's noise is diluted as its options say, in the application's own basis", "[measure]") {
  const Host host(dims, "", measured_action);
  const auto layout = make(ql_layout_create, ql_layout_destroy, host.lattice.get(), "basis=dirac-pauli");
  const char* const options = "noise=z2 seed=5 hit=2 dilution=time,spin interlace=2";
  int count = 0;
  ok(ql_noise_count(host.op.get(), options, &count));
  REQUIRE(count == 8);
  Array sources(12 * volume(dims) * count);
  ok(ql_noise(host.op.get(), options, 0, layout.get(), count, sources.data()));
  for (std::int64_t k = 0; k < std::ssize(sources); ++k) {
    const std::int64_t source = k / (12 * volume(dims));
    const bool is_own =
        k / 3 % 4 == source % 4 && lexical_coord(k / 12 % volume(dims), dims)[3] % 2 == source / 4;
    REQUIRE(sources[k] * sources[k] == (is_own ? 1.0 : 0.0));
  }

  const Array before = sources;
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "from 0 to 7",
                ok(ql_noise(host.op.get(), options, 1, nullptr, count, sources.data())));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "seed", ok(ql_noise(host.op.get(), "", 0, nullptr, 1, sources.data())));
  CHECK(sources == before);
}

}  // namespace measure_kernels_test
