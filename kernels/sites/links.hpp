// Starting, checking and reunitarising the links of a gauge field.
#pragma once

#include "kernels/sites/site.hpp"

namespace ql::kernels {
namespace {

/// The complex numbers in a site's four links.
constexpr int link_numbers = abi::axes * abi::matrix_size;

inline QL_INLINE void start_links(const abi::StartLinks& args, const Site& site) {
  for (int mu = 0; mu < abi::axes; ++mu) {
    ColourMatrix u;
    if (args.is_random) {
      SiteRandom random(args.random, site.global_index(), mu);
      for (int row = 0; row < abi::colours - 1; ++row)
        for (Number& entry : u.at[row]) entry = random.gaussian();
      u = reunitarised(u);
    } else {
      for (int c = 0; c < abi::colours; ++c) u[c][c] = {1, 0};
    }
    set_matrix(site.in(args.links, link_numbers), mu, u);
  }
}

/// The largest error in any entry when u or its adjoint is rebuilt from two rows. It is 0 if the number of
/// colours allows no compression.
inline QL_INLINE double compression_error(const ColourMatrix& u) {
  constexpr int n = abi::colours;
  if (abi::fewest_rows == n) return 0;
  ColourMatrix transposed;
  QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) transposed[k / n][k % n] = u[k % n][k / n];
  double worst = 0;
  const auto compare = [&](const ColourMatrix& matrix) QL_LAMBDA {
    QL_UNROLL for (int c = 0; c < n; ++c) {
      const double error = squared(conj(cofactor(matrix, c)) - matrix[n - 1][c]);
      if (error > worst) worst = error;
    }
  };
  compare(u);
  compare(transposed);
  return sqrt(worst);
}

inline QL_INLINE void survey_matrices(const abi::SurveyMatrices& args, const Site& site) {
  constexpr int n = abi::colours;
  const auto numbers = site.in(args.matrices, std::int64_t{args.per_site} * abi::matrix_size);
  double largest = 0;
  double worst = 0;
  for (int first = 0; first < args.per_site * abi::matrix_size; first += abi::matrix_size)
    QL_UNROLL for (int row = 0; row < n; ++row) QL_UNROLL for (int column = 0; column <= row; ++column) {
      const Number entry = numbers[first + row * n + column];
      const double hermitian = squared(entry + conj(numbers[first + column * n + row]));
      largest = squared(entry) > largest ? squared(entry) : largest;
      worst = hermitian > worst ? hermitian : worst;
    }
  site.keep_largest(abi::SurveyMatrices::entry_squared, largest);
  site.keep_largest(abi::SurveyMatrices::hermitian_squared, worst);
}

/// Whether a finite u is a matrix of SU(N) times a phase that takes it out of the group.
inline QL_DEVICE bool holds_phase(const ColourMatrix& u) {
  const Number det = determinant(u);
  if (modulus(det - Number{1, 0}) < 1e-3 || fabs(modulus(det) - 1) > 1e-5) return false;
  const ColourMatrix projected = reunitarised(u);
  for (int row = 0; row < abi::colours - 1; ++row)
    for (int c = 0; c < abi::colours; ++c)
      if (modulus(u[row][c] - projected[row][c]) > 1e-5) return false;
  return true;
}

inline QL_INLINE void survey_links(const abi::SurveyLinks& args, const Site& site) {
  using Survey = abi::SurveyLinks;
  const auto links = site.in(args.links, link_numbers);
  QL_CPU_NO_UNROLL for (int mu = 0; mu < abi::axes; ++mu) {
    ColourMatrix u = matrix_from(links, mu);
    if (args.looks_for_phases && is_finite(u) && holds_phase(u)) site.keep_largest(Survey::holds_phase, 1);
    if (args.reunitarises && is_finite(u) && !site.is_fixed(mu)) {
      u = reunitarised(u);
      for (int k = 0; k < abi::matrix_size; ++k)
        site.keep_largest(Survey::change_squared,
                          squared(u[k / abi::colours][k % abi::colours] - links[mu * abi::matrix_size + k]));
      set_matrix(links, mu, u);
    }
    site.keep_largest(Survey::compression_error, compression_error(u));
    if (is_finite(u)) continue;
    std::int64_t sites = 1;
    for (int axis = 0; axis < abi::axes; ++axis) sites *= site.extent(axis);
    site.keep_largest(Survey::links_from_first_bad,
                      static_cast<double>((sites - site.global_index()) * abi::axes - mu));
  }
}

/// The back end supplies crc32(bytes, count).
template <auto crc32>
inline QL_INLINE void checksum_links(const abi::ChecksumLinks& args, const Site& site) {
  std::uint8_t bytes[8 * (link_numbers + 1)];
  const auto put_little_endian = [&](int place, std::uint64_t word) QL_LAMBDA {
    QL_UNROLL for (int i = 0; i < 8; ++i) bytes[8 * place + i] = static_cast<std::uint8_t>(word >> 8 * i);
  };
  // Adding zero turns -0 into +0.
  const auto bits_of = [](double part) QL_LAMBDA {
    return std::uint64_t{__builtin_bit_cast(std::uint32_t, static_cast<float>(part) + 0.F)};
  };
  put_little_endian(0, site.global_index());
  const auto links = site.in(args.links, link_numbers);
  for (int k = 0; k < link_numbers; ++k)
    put_little_endian(k + 1, bits_of(links[k].re) | bits_of(links[k].im) << 32);
  const std::uint32_t crc = crc32(bytes, sizeof bytes);
  site.add(0, {static_cast<double>(crc & 0xffffU), static_cast<double>(crc >> 16)});
}

inline QL_INLINE void slice_determinants(const abi::SliceDeterminants& args, const Site& site) {
  const int t = site.global(time_axis);
  if (t != 0 && t != site.extent(time_axis) - 1) return;
  const Number det = determinant(matrix_from(site.in(args.links, link_numbers), time_axis));
  const double size = modulus(det);
  const bool has_phase = size > 1e-300 && size < 1e300;
  if (!has_phase) return;
  const int slice = t == 0 ? 0 : 1;
  site.add(slice, det / size);
  site.add(2 + slice, det / ((site.global(0) + site.global(1) + site.global(2)) % 2 == 0 ? size : -size));
}

}  // namespace
}  // namespace ql::kernels
