#include "tests/support/properties.hpp"

#include <fmt/format.h>

#include <numbers>
#include <random>

#include "arch/scalar/reference.hpp"
#include "tests/support/catch.hpp"

namespace ql::test {

double tolerance_of(int bits) { return bits == 64 ? 1e-13 : bits == 32 ? 1e-5 : 2e-4; }

std::string random_tuning(const Coord& dims, const std::string& backend) {
  std::mt19937 engine(lexical_index(dims, {31, 31, 31, 31}) + backend.size());
  const auto draw = [&](unsigned count) { return engine() % count; };
  const auto toggle = [&] { return draw(2) == 0 ? "on" : "off"; };
  std::string words = fmt::format("backend={} threads={}", backend, 1 + draw(5));
  for (const char axis : axis_names) words += fmt::format(" partition_{}={}", axis, draw(2));
  for (const char* key : {"block_y", "block_z"}) words += fmt::format(" {}={}", key, 1 + draw(4));
  for (const char* key : {"prefetch", "stream_links", "stream_stores"})
    words += fmt::format(" {}={}", key, toggle());
  words += draw(4) == 0 ? " fuse=off" : " fuse=on";
  return words + (draw(3) == 0 ? " progress=thread" : "");
}

Array rotated(const Array& g, const Array& psi) {
  constexpr std::size_t n = abi::colours;
  Array result(psi.size());
  for (std::size_t k = 0; k < psi.size(); ++k)
    for (std::size_t c = 0; c < n; ++c)
      result[k] += g[(k / abi::spinor_size * n + k % n) * n + c] * psi[k - k % n + c];
  return result;
}

Array rotated_links(const Array& g, const Array& links, const Coord& dims) {
  constexpr std::int64_t n = abi::colours;
  const auto at = [](std::int64_t matrix, std::int64_t row, std::int64_t column) {
    return (matrix * n + row) * n + column;
  };
  Array result(links.size());
  for (std::int64_t link = 0; link < volume(dims) * axes; ++link) {
    const std::int64_t site = link / axes;
    const std::int64_t next =
        lexical_index(wrapped(lexical_coord(site, dims) + along(static_cast<int>(link % axes)), dims), dims);
    for (std::int64_t k = 0; k < n * n * n * n; ++k) {
      const auto [a, b, c, d] = std::array{k / (n * n * n), k / (n * n) % n, k / n % n, k % n};
      result[at(link, a, d)] += g[at(site, a, b)] * links[at(link, b, c)] * std::conj(g[at(next, d, c)]);
    }
  }
  return result;
}

void check_symmetries(const Host& host, const Coord& dims) {
  const Array psi = formula_spinor(2, dims);
  const Array chi = formula_spinor(3, dims);
  const Array m_psi = host.apply(QL_M, psi);
  const Array adjoint_chi = gamma5(host.apply(QL_M, gamma5(chi)));
  CHECK(std::abs(dot(chi, m_psi) - dot(adjoint_chi, psi)) < 1e-13 * length(m_psi));
  CHECK(distance(host.apply(QL_M + QL_DAGGER, chi), adjoint_chi) < 1e-14);

  const Array g = formula_matrices(5, volume(dims));
  ok(ql_gauge_import(host.gauge.get(), nullptr, rotated_links(g, formula_links(dims), dims).data()));
  CHECK(distance(host.apply(QL_M, rotated(g, psi)), rotated(g, m_psi)) < 1e-13);
}

std::pair<Array, Array> plane_wave(const Coord& dims, const Momentum& half_turns,
                                   FunctionRef<Symbol(const Momentum&)> symbol_at) {
  constexpr int n = abi::colours;
  Momentum p{};
  for (int mu = 0; mu < axes; ++mu) p[mu] = std::numbers::pi * half_turns[mu] / dims[mu];
  const Symbol symbol = symbol_at(p);
  const Array amplitude = formula(9, abi::spinor_size);
  Array image = symbol.scalar * amplitude;
  for (int mu = 0; mu < axes; ++mu)
    for (int k = 0; k < abi::spinor_size; ++k)
      for (int s = 0; s < abi::spins; ++s)
        image[k] +=
            Complex(0, symbol.vector[mu]) * arch::scalar::gamma[mu][k / n][s] * amplitude[n * s + k % n];

  std::pair<Array, Array> waves;
  for (std::int64_t site = 0; site < volume(dims); ++site) {
    double angle = 0;
    for (int mu = 0; mu < axes; ++mu) angle += p[mu] * lexical_coord(site, dims)[mu];
    for (int k = 0; k < abi::spinor_size; ++k) {
      waves.first.push_back(std::polar(1.0, angle) * amplitude[k]);
      waves.second.push_back(std::polar(1.0, angle) * image[k]);
    }
  }
  return waves;
}

}  // namespace ql::test
