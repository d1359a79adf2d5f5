// The correlators of two of Chroma's regression tests, on its own gauge file from the folder
// QUARKLINE_TEST_DATA.
#include <cstdlib>

#include "tests/support/asqtad.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace chroma_test {
namespace {

constexpr Coord dims{4, 4, 4, 8};
/// Chroma worked in single precision.
constexpr double chroma_accuracy = 2e-6;

/// b + 0.2 times the covariant Laplacian in space.
Array smeared(const Array& links, const Array& b) {
  Array result = (1 - 0.2 * 6) * b;
  for (std::int64_t site = 0; site < volume(dims); ++site)
    for (int mu = 0; mu < 3; ++mu) {
      const std::int64_t next = lexical_index(wrapped(lexical_coord(site, dims) + along(mu), dims), dims);
      for (int k = 0; k < 36; ++k) {
        const auto [spin, row, column] = std::array{k / 9, k / 3 % 3, k % 3};
        const Complex u = 0.2 * links[(site * axes + mu) * 9 + k % 9];
        result[site * 12 + spin * 3 + row] += u * b[next * 12 + spin * 3 + column];
        result[next * 12 + spin * 3 + column] += std::conj(u) * b[site * 12 + spin * 3 + row];
      }
    }
  return result;
}

struct Regression {
  const char* options;
  double kappa;
  std::array<double, 8> pion;
};

constexpr Regression regressions[] = {
    {"action=wilson xi0=2.464 nu=0.95",
     0.135,
     {0.7498817, 0.1275591, 0.04881814, 0.02617068, 0.02053132, 0.02618696, 0.04885892, 0.1276187}},
    {"action=clover xi0=2.464 nu=0.95 csw=0.91 csw_temporal=1.07",
     0.115,
     {0.5887343, 0.04400546, 0.01549343, 0.009136583, 0.007579044, 0.009137186, 0.01550145, 0.04400999}},
};

}  // namespace

TEST_CASE("every back end gives Chroma's anisotropic correlators", "[chroma]") {
  SKIP_UNLESS(has_test_data(), "there is no QUARKLINE_TEST_DATA");
  const char* const folder = std::getenv("QUARKLINE_TEST_DATA");
  for (const std::string& backend : backend_names())
    for (const Regression& regression : regressions) {
      CAPTURE(backend, regression.options);
      const Host host(dims, "backend=" + backend, regression.options);
      ok(ql_operator_set(host.op.get(), "mass", 0.5 / regression.kappa - 4));
      ok(ql_gauge_read(host.gauge.get(), (std::string(folder) + "/chroma_ildg_f64_4x4x4x8_weak.lime").c_str(),
                       nullptr));
      Array links(volume(dims) * 36);
      ok(ql_gauge_export(host.gauge.get(), nullptr, links.data()));

      double source_norm2 = 0;
      std::array<double, 8> pion{};
      for (int component = 0; component < 12; ++component) {
        Array b(volume(dims) * 12);
        b[component] = 1;
        for (int step = 0; step < 5; ++step) b = smeared(links, b);
        source_norm2 += dot(b, b).real();
        const Array x = host.solve("", b).x;
        for (std::size_t k = 0; k < x.size(); ++k) pion[k * pion.size() / x.size()] += std::norm(x[k]);
      }
      CHECK(std::abs(source_norm2 / 6.63399854353304 - 1) < chroma_accuracy);
      for (std::size_t t = 0; t < pion.size(); ++t) {
        CAPTURE(t, pion[t]);
        CHECK(std::abs(pion[t] / regression.pion[t] - 1) < chroma_accuracy);
      }
    }
}

}  // namespace chroma_test
