#include "tests/support/properties.hpp"

#include <fmt/format.h>

#include <numbers>
#include <random>

#include "arch/scalar/reference.hpp"
#include "tests/support/catch.hpp"

namespace ql::test {
namespace {

struct PartCase {
  int part;
  Sites to, from;
};
constexpr PartCase every_part[] = {
    {QL_M, Sites::all, Sites::all},
    {QL_HOP_EO, Sites::even, Sites::odd},
    {QL_HOP_OE, Sites::odd, Sites::even},
    {QL_SITE_EE, Sites::even, Sites::even},
    {QL_SITE_OO, Sites::odd, Sites::odd},
    {QL_SITE_INVERSE_EE, Sites::even, Sites::even},
    {QL_SITE_INVERSE_OO, Sites::odd, Sites::odd},
    {QL_SCHUR, Sites::odd, Sites::odd},
    {QL_NORMAL, Sites::all, Sites::all},
    {QL_SCHUR_NORMAL, Sites::odd, Sites::odd},
};

/// The block of M from one parity to the other, by way of a whole field.
Array off_diagonal(const Host& host, const Array& psi, Sites from) {
  return part_of(host.apply(QL_M, spread_over(psi, host.dims, from)), host.dims, opposite(from));
}

}  // namespace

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
  const std::size_t site_size = psi.size() * n * n / g.size();
  Array result(psi.size());
  for (std::size_t k = 0; k < psi.size(); ++k)
    for (std::size_t c = 0; c < n; ++c)
      result[k] += g[(k / site_size * n + k % n) * n + c] * psi[k - k % n + c];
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

void check_covariance(const Host& host, const Array& psi) {
  const Coord& dims = host.dims;
  const Array m_psi = host.apply(QL_M, psi);
  const Array g = formula_matrices(5, volume(dims));
  ok(ql_gauge_import(host.gauge.get(), nullptr, rotated_links(g, formula_links(dims), dims).data()));
  CHECK(distance(host.apply(QL_M, rotated(g, psi)), rotated(g, m_psi)) < 1e-13);
}

void check_symmetries(const Host& host, const Coord& dims) {
  const Array psi = formula_spinor(2, dims);
  const Array chi = formula_spinor(3, dims);
  const Array m_psi = host.apply(QL_M, psi);
  const Array adjoint_chi = gamma5(host.apply(QL_M, gamma5(chi)));
  CHECK(std::abs(dot(chi, m_psi) - dot(adjoint_chi, psi)) < 1e-13 * length(m_psi));
  CHECK(distance(host.apply(QL_M + QL_DAGGER, chi), adjoint_chi) < 1e-14);
  check_covariance(host, psi);
}

void check_parts_against_scalar(const Coord& dims, const std::string& options, const Array& whole) {
  const Host reference(dims, "backend=scalar", options);
  std::vector<Host> hosts;
  for (const std::string& backend : backend_names())
    hosts.emplace_back(dims, random_tuning(dims, backend), options);

  for (const PartCase& which : every_part)
    for (const int dagger : {0, 1}) {
      const auto [to, from] = dagger == 0 ? std::pair{which.to, which.from} : std::pair{which.from, which.to};
      const Array in = part_of(whole, dims, from);
      const Array expected = reference.apply(which.part + dagger, in);
      for (std::size_t i = 0; i < hosts.size(); ++i)
        for (const int bits : {64, 32, 16}) {
          CAPTURE(extents_text(dims), options, random_tuning(dims, backend_names()[i]), which.part, dagger,
                  bits);
          CHECK(distance(hosts[i].apply_resident(which.part + dagger, in, to, from, bits), expected) <
                tolerance_of(bits));
        }
    }
}

void check_composition(const Coord& dims, const std::string& options, const Array& whole) {
  for (const Sites own : parities)
    for (const bool symmetric : {false, true}) {
      CAPTURE(options, sites_name(own), symmetric);
      const Host host(dims, "",
                      fmt::format("{} parity={} schur={}", options, sites_name(own),
                                  symmetric ? "symmetric" : "asymmetric"));
      const auto [site, inverse, other_inverse] =
          own == Sites::even ? std::array{QL_SITE_EE, QL_SITE_INVERSE_EE, QL_SITE_INVERSE_OO}
                             : std::array{QL_SITE_OO, QL_SITE_INVERSE_OO, QL_SITE_INVERSE_EE};
      const Array psi = part_of(whole, dims, own);
      const Array rest = part_of(whole, dims, opposite(own));

      CHECK(distance(part_of(host.apply(QL_M, whole), dims, own),
                     host.apply(site, psi) + off_diagonal(host, rest, opposite(own))) < 1e-14);
      CHECK(distance(host.apply(inverse, host.apply(site, psi)), psi) < 1e-14);
      const Array schur =
          host.apply(site, psi) +
          -1.0 * off_diagonal(host, host.apply(other_inverse, off_diagonal(host, psi, own)), opposite(own));
      CHECK(distance(host.apply(QL_SCHUR, psi), symmetric ? host.apply(inverse, schur) : schur) < 1e-14);
      CHECK(distance(host.apply(QL_SCHUR_NORMAL, psi),
                     host.apply(QL_SCHUR + QL_DAGGER, host.apply(QL_SCHUR, psi))) < 1e-14);
      for (const int part : {+QL_HOP_EO, +QL_HOP_OE, +site, +inverse, +QL_SCHUR})
        CHECK(std::abs(dot(rest, host.apply(part, psi)) - dot(host.apply(part + QL_DAGGER, rest), psi)) <
              1e-13 * length(psi));
    }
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
