#include <algorithm>
#include <cstddef>
#include <numeric>
#include <random>

#include "api/handles.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/host_run.hpp"

using namespace ql;
using namespace ql::test;

namespace layout_test {
namespace {

constexpr Coord dims{4, 2, 6, 4};
constexpr std::int64_t sites = volume(dims);
constexpr const char* clover = "action=clover kappa=0.12 csw=1.3";

Handle<ql_layout> layout_of(const Host& host, const std::string& options) {
  return make(ql_layout_create, ql_layout_destroy, host.lattice.get(), options.c_str());
}

/// The same matrix on the spins of every site.
Array rotated(const Spin& s, const Array& psi) {
  Array result(psi.size());
  for (std::size_t k = 0; k < psi.size(); ++k)
    for (std::size_t r = 0; r < 4; ++r) result[k] += s[k % 12 / 3 * 4 + r] * psi[k - k % 12 + 3 * r + k % 3];
  return result;
}

}  // namespace

TEST_CASE("each preset gives what its host's own operator gives", "[api]") {
  const Coord shape = GENERATE(Coord{4, 6, 2, 8}, Coord{6, 2, 4, 4});
  for (const HostCode& code : host_codes()) {
    CAPTURE(code.name, extents_text(shape));
    HostRun run(code, serial_lattice(shape), shape);
    CHECK(host_error(run) < 1e-13);
    // The signs and phases have been taken out again.
    CHECK(run.gauge->gauge->compressible(Precision::f64));
  }
}

TEST_CASE("hosts' floats, and resident fields, go through the same layouts", "[api]") {
  for (const HostCode& code : host_codes()) {
    CAPTURE(code.name);
    const HostRun run(code, serial_lattice(dims), dims);
    ok(ql_layout_set(run.layout.get(), "precision", 32));
    const Array psi = run.spinors(Sites::all, 2);
    std::vector<std::complex<float>> floats(psi.begin(), psi.end());
    const auto in = make(ql_field_create, ql_field_destroy, run.op.get(), "count=2 precision=32");
    const auto out = make(ql_field_create, ql_field_destroy, run.op.get(), "count=2 precision=32");
    ok(ql_field_import(in.get(), run.layout.get(), floats.data()));
    ok(ql_field_apply(run.op.get(), QL_M, out.get(), in.get()));
    ok(ql_field_export(out.get(), run.layout.get(), floats.data()));
    CHECK(distance({floats.begin(), floats.end()}, run.own_m(2)) < 1e-6);
  }
}

TEST_CASE("any order of indices and axes, with any gaps, holds the same numbers and nothing between them",
          "[api]") {
  const Host host(dims, "", clover);
  const Array psi = formula_spinor(2, dims, 2);
  const auto field = host.field("count=2");
  ok(ql_field_import(field.get(), nullptr, psi.data()));
  std::mt19937 engine(7);
  for (int round = 0; round < 40; ++round) {
    const std::array<std::string, 4> names{"site", "field", "spin", "colour"};
    const std::array<std::int64_t, 4> counts{sites, 2, 4, 3};
    std::array order{0, 1, 2, 3};
    std::array axis{0, 1, 2, 3};
    std::ranges::shuffle(order, engine);
    std::ranges::shuffle(axis, engine);
    std::string words = fmt::format("spinor_order={},{},{},{} axis_order={},{},{},{}", names[order[0]],
                                    names[order[1]], names[order[2]], names[order[3]], "xyzt"[axis[0]],
                                    "xyzt"[axis[1]], "xyzt"[axis[2]], "xyzt"[axis[3]]);
    std::array<std::int64_t, 4> strides{};
    std::int64_t size = 1;
    for (int place = 3; place >= 0; --place) {
      const auto gap = static_cast<int>(engine() % 3);
      strides[order[place]] = size + gap;
      if (gap > 0) words += fmt::format(" {}_stride={}", names[order[place]], 16 * (size + gap));
      size = (size + gap) * counts[order[place]];
    }
    Array expected(size, 9);
    for (std::int64_t k = 0; k < std::ssize(psi); ++k) {
      const Coord x = lexical_coord(k / 12 % sites, dims);
      std::int64_t site = 0;
      for (const int a : axis) site = site * dims[a] + x[a];
      expected[site * strides[0] + k / 12 / sites * strides[1] + k % 12 / 3 * strides[2] + k % 3 * strides[3]] =
          psi[k];
    }
    CAPTURE(words);
    const auto layout = layout_of(host, words);
    Array found(size, 9);
    ok(ql_field_export(field.get(), layout.get(), found.data()));
    REQUIRE(found == expected);
    ok(ql_apply(host.op.get(), QL_M, layout.get(), 2, found.data(), found.data()));
    const auto result = host.field("count=2");
    Array plain(psi.size());
    ok(ql_field_import(result.get(), layout.get(), found.data()));
    ok(ql_field_export(result.get(), nullptr, plain.data()));
    REQUIRE(plain == host.apply(QL_M, psi, 2));
  }
}

TEST_CASE("input and output may be members of one struct per site, but not the same numbers", "[api]") {
  struct SiteStruct {
    int label[2];
    Complex in[12], out[12];
  };
  const Host host(dims, "", clover);
  const auto layout = layout_of(host, "");
  ok(ql_layout_set(layout.get(), "site_stride", sizeof(SiteStruct)));
  const Array psi = formula_spinor(2, dims);
  std::vector<SiteStruct> lattice(sites + 1);
  for (std::int64_t k = 0; k < sites * 12; ++k) lattice[k / 12].in[k % 12] = psi[k];
  const auto apply = [&](Complex* out) {
    ok(ql_apply(host.op.get(), QL_M, layout.get(), 1, out, lattice[0].in));
  };
  apply(lattice[0].out);
  Array result;
  for (std::int64_t k = 0; k < sites * 12; ++k) result.push_back(lattice[k / 12].out[k % 12]);
  CHECK(result == host.apply(QL_M, psi));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "overlaps", apply(lattice[0].in + 11));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "overlaps", apply(lattice[0].out + 1));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "overlaps", apply(lattice[1].in));
}

TEST_CASE("parities and fields can be separate arrays", "[api]") {
  const Host host(dims, "", clover);
  const bool odd_first = GENERATE(false, true);
  const auto layout = layout_of(
      host, odd_first ? "separate=Fields, parities site_order=odd-first" : "separate=parities,fields");
  const Array psi = formula_spinor(2, dims, 2);
  const auto piece = [&](const Array& fields, int i) {
    return part_of(column(fields, i / 2, 2), dims, parities[(i + (odd_first ? 1 : 0)) % 2]);
  };
  std::array pieces{piece(psi, 0), piece(psi, 1), piece(psi, 2), piece(psi, 3)};
  std::array<void*, 4> pointers{pieces[0].data(), pieces[1].data(), pieces[2].data(), pieces[3].data()};
  const auto apply = [&] {
    void* const list = static_cast<void*>(pointers.data());
    ok(ql_apply(host.op.get(), QL_M, layout.get(), 2, list, list));
  };
  apply();
  for (int i = 0; i < 4; ++i) CHECK(pieces[i] == piece(host.apply(QL_M, psi, 2), i));

  pointers[3] = pointers[0];
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "entries 0 and 3 of out overlap", apply());
  pointers[3] = nullptr;
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "entry 3 is NULL", apply());
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "list of 4 pointer(s), but entry 0 is no address",
                ok(ql_gauge_import(host.gauge.get(),
                                   layout_of(host, "preset=chroma separate=fields link_boundary=1,1,1,1").get(),
                                   formula_links(dims).data())));
}

TEST_CASE("a table may mix the parities and leave gaps, and is checked", "[api]") {
  const Host host(dims, "", clover);
  const auto layout = layout_of(host, "");
  const Array psi = formula_spinor(2, dims);
  const Array m_psi = host.apply(QL_M, psi);
  std::vector<int> table(sites);
  Array array(24 * sites);
  Array expected = array;
  for (std::int64_t site = 0; site < sites; ++site) {
    table[site] = static_cast<int>(2 * (sites - site) - 1);
    std::copy_n(&psi[12 * site], 12, &array[12 * (table[site] - 1)]);
    std::copy_n(&m_psi[12 * site], 12, &expected[12 * (table[site] - 1)]);
  }
  ok(ql_layout_set_sites(layout.get(), table.data(), 1));

  const auto set = [&](std::vector<int> entries, int base) {
    ok(ql_layout_set_sites(layout.get(), entries.data(), base));
  };
  std::vector<int> counting(sites);
  std::iota(counting.begin(), counting.end(), 1);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "from 1 to 192, which does not go with base=0", set(counting, 0));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "base is 2", set(counting, 2));
  counting[5] = 0;
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "local site 1,1,0,0 at 0, below base=1", set(counting, 1));
  counting[5] = 1;
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "both local sites 0,0,0,0 and 1,1,0,0 at 1", set(counting, 1));

  ok(ql_apply(host.op.get(), QL_M, layout.get(), 1, array.data(), array.data()));
  CHECK(array == expected);
  // One parity is closed up, in the same order: here the reverse.
  const auto reversed = [](const Array& field) {
    Array result;
    for (auto site = field.end(); site != field.begin(); site -= 12)
      result.insert(result.end(), site - 12, site);
    return result;
  };
  Array half = reversed(part_of(psi, dims, Sites::odd));
  ok(ql_apply(host.op.get(), QL_HOP_EO, layout.get(), 1, half.data(), half.data()));
  CHECK(half == reversed(host.apply(QL_HOP_EO, part_of(psi, dims, Sites::odd))));
}

TEST_CASE("a table with a frame of halo sites needs the length of its halves", "[api]") {
  const Host host(dims, "", clover);
  const Coord framed = dims + Coord{2, 2, 2, 2};
  const std::int64_t half = volume(framed) / 2;
  const int later = GENERATE(0, 1);
  std::vector<int> table(sites);
  for (std::int64_t site = 0; site < sites; ++site) {
    const Coord x = lexical_coord(site, dims);
    table[site] =
        static_cast<int>((parity_of(x) == later ? half : 0) + lexical_index(x + Coord{1, 1, 1, 1}, framed) / 2);
  }
  // Two fields, each of these sites.
  const auto stored = [&](const Array& fields, Sites held) {
    const std::int64_t length = held == Sites::all ? 2 * half : half;
    Array array(2 * length * 12);
    for (std::int64_t k = 0, next = 0; k < 2 * sites; ++k)
      if (held == Sites::all || held == parities[parity_of(lexical_coord(k % sites, dims))])
        std::copy_n(&fields[12 * next++], 12, &array[12 * (k / sites * length + table[k % sites] % length)]);
    return array;
  };
  const auto layout = layout_of(host, "");
  ok(ql_layout_set_sites(layout.get(), table.data(), 0));
  const auto agrees = [&](int part, Sites to, Sites from) {
    const Array psi = formula(2, (from == Sites::all ? 24 : 12) * sites);
    const Array in = stored(psi, from);
    Array out(in.size());
    ok(ql_apply(host.op.get(), part, layout.get(), 2, out.data(), in.data()));
    return out == stored(host.apply(part, psi, 2), to);
  };
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "give half_length", agrees(QL_HOP_EO, Sites::even, Sites::odd));
  ok(ql_layout_set(layout.get(), "half_length", sites));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "does not part the table", agrees(QL_M, Sites::all, Sites::all));
  ok(ql_layout_set(layout.get(), "half_length", static_cast<double>(half)));
  CHECK(agrees(QL_HOP_EO, Sites::even, Sites::odd));
  CHECK(agrees(QL_M, Sites::all, Sites::all));
}

TEST_CASE("the change of basis follows from any host's own gamma matrices", "[api]") {
  const Host host(dims, "", std::string(clover) + " mu=0.1");
  // A reflection is unitary and its own inverse.
  const Array v = formula(GENERATE(1, 2, 3), 4);
  Spin s;
  for (int k = 0; k < 16; ++k)
    s[k] = (k % 5 == 0 ? 1.0 : 0.0) - 2.0 * v[k / 4] * std::conj(v[k % 4]) / dot(v, v);
  const bool by_columns = GENERATE(false, true);
  Array gammas(64);
  for (int k = 0; k < 64 * 16; ++k) {
    const auto [mu, a, b, c, d] = std::array{k / 256, k / 64 % 4, k / 16 % 4, k / 4 % 4, k % 4};
    gammas[16 * mu + (by_columns ? 4 * d + a : 4 * a + d)] +=
        s[4 * a + b] * host_code("chroma").gamma[mu][4 * b + c] * s[4 * c + d];
  }
  const auto layout = layout_of(host, "");
  const auto set = [&](const char* order) {
    ok(ql_layout_set_gammas(layout.get(), reinterpret_cast<const double*>(gammas.data()), order));
  };
  set(by_columns ? "Column-Major " : "row-major");

  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "row-major, as in C", set("rows"));
  std::copy_n(gammas.begin(), 16, gammas.begin() + 32);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "of x and z do not anticommute", set("row-major"));
  gammas = Complex(0, 1) * gammas;
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "of x is not Hermitian", set("row-major"));

  const Array psi = formula_spinor(2, dims);
  Array theirs = rotated(s, psi);
  ok(ql_apply(host.op.get(), QL_M, layout.get(), 1, theirs.data(), theirs.data()));
  CHECK(distance(theirs, rotated(s, host.apply(QL_M, psi))) < 1e-14);
}

TEST_CASE("the Dirac-Pauli basis is UKQCD's with the spatial matrices negated", "[api]") {
  HostCode code = host_code("bqcd");
  code.layout_options += " basis=dirac-pauli";
  for (int mu = 0; mu < 3; ++mu)
    for (Complex& entry : code.gamma[mu]) entry = -entry;
  HostRun run(code, serial_lattice(dims), dims);
  CHECK(host_error(run) < 1e-13);
}

TEST_CASE("a phase that the last slice of links holds is taken out", "[api]") {
  const Host host(dims, "", clover);
  Array links = formula_links(dims);
  for (std::int64_t k = 0; k < std::ssize(links); ++k)
    if (k % 36 / 9 == 2 && lexical_coord(k / 36, dims)[2] == dims[2] - 1) links[k] *= Complex(0, -1);
  ok(ql_gauge_import(host.gauge.get(), layout_of(host, "link_boundary_z=-1 link_twist=0,0,0.5,0").get(),
                     links.data()));
  ok(ql_gauge_export(host.gauge.get(), nullptr, links.data()));
  CHECK(links == formula_links(dims));
}

TEST_CASE("a layout that is incomplete or impossible says why", "[api]") {
  const Host host(dims, "", clover);
  Array array(sites * 100);
  const auto import = [&](const std::string& words) {
    ok(ql_gauge_import(host.gauge.get(), layout_of(host, words).get(), array.data()));
  };
  for (const char* preset : {"milc", "chroma", "openqcd", "cps", "bqcd"})
    REQUIRE_ERROR(QL_INVALID_ARGUMENT, "needs link_boundary", import(std::string("preset=") + preset));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "ql_layout_set_sites", import("preset=openqcd link_boundary=1,1,1,1"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "steps by 560 bytes over 576", import("link_site_stride=560"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "not a whole number of 64-bit reals", import("link_site_stride=580"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "larger than any memory", import("link_site_stride=1e15"));
  for (const char* words : {"axis_order=x,y,z", "axis_order=x,y,z,z", "axis_order=xyzt"})
    REQUIRE_ERROR(QL_INVALID_ARGUMENT, "expected an order of x,y,z,t", import(words));
  const Array psi = formula_spinor(2, dims);
  CHECK(host.apply(QL_M, psi) == Host(dims, "", clover).apply(QL_M, psi));
}

TEST_CASE("BQCD's padding follows its fastest axis", "[api]") {
  const Host host(dims, "", clover);
  const auto padding = [&](const std::string& order) {
    return layout_of(host, "preset=bqcd axis_order=" + order)->state.spinors().array.sites.padding;
  };
  CHECK(padding("t,z,y,x") == 4 * 4 * 8 * 6 - sites / 2);
  CHECK(padding("t,y,x,z") == 6 * 4 * 5 * 6 - sites / 2);
}

}  // namespace layout_test
