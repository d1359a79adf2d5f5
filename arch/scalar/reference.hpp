// What the reference Dirac operators share: the gamma matrices written out, and sites as std::complex arrays.
// Nothing here comes from kernels/ but the ABI. All arithmetic is in 64 bits, whatever the storage.
#pragma once

#include <array>
#include <complex>
#include <cstdint>

#include "kernels/abi.hpp"

namespace ql::arch::scalar {

using Complex = std::complex<double>;
template <int rows, int columns = rows>
using Table = std::array<std::array<Complex, columns>, rows>;

using SpinMatrix = Table<abi::spins>;
using ColourMatrix = Table<abi::colours>;
using CloverBlock = Table<abi::half_spinor_size>;

constexpr Complex I{0, 1};
constexpr Complex minus_I{0, -1};

constexpr std::array<SpinMatrix, 4> gamma{{
    {{{0, 0, 0, I}, {0, 0, I, 0}, {0, minus_I, 0, 0}, {minus_I, 0, 0, 0}}},
    {{{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}}},
    {{{0, 0, I, 0}, {0, 0, 0, minus_I}, {minus_I, 0, 0, 0}, {0, I, 0, 0}}},
    {{{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}}},
}};

/// Element `index` of an array of tables.
template <class Real, int rows, int columns>
Table<rows, columns> read(const void* field, std::int64_t index) {
  const auto* from = static_cast<const std::complex<Real>*>(field) + index * rows * columns;
  Table<rows, columns> table;
  for (auto& row : table)
    for (Complex& entry : row) entry = *from++;
  return table;
}

template <class Real, std::size_t rows, std::size_t columns>
void write(void* field, std::int64_t index, const std::array<std::array<Complex, columns>, rows>& table) {
  auto* to = static_cast<std::complex<Real>*>(field) + index * rows * columns;
  for (const auto& row : table)
    for (const Complex& entry : row) *to++ = std::complex<Real>(entry);
}

/// The site term of one chirality as a dense matrix.
template <class Real>
CloverBlock site_block(const abi::SiteTerm& term, std::int64_t site, int chirality) {
  constexpr int n = abi::half_spinor_size;
  const Real* const diagonal = static_cast<const Real*>(term.clover) + (2 * site + chirality) * n * n;
  const Real* triangle = diagonal + n;
  CloverBlock block;
  for (int row = 0; row < n; ++row) {
    block[row][row] = term.diagonal + term.factor * diagonal[row];
    for (int column = row + 1; column < n; ++column, triangle += 2) {
      block[row][column] = term.factor * Complex(triangle[0], triangle[1]);
      block[column][row] = std::conj(block[row][column]);
    }
  }
  return block;
}

}  // namespace ql::arch::scalar
