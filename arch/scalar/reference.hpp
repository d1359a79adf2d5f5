// What the reference Dirac operators share: the gamma matrices written out, and sites as std::complex arrays.
// Nothing here comes from kernels/ but the ABI. All arithmetic is in 64 bits, whatever the storage.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <type_traits>

#include "kernels/abi/wilson.hpp"

namespace ql::arch::scalar {

using Complex = std::complex<double>;
template <int rows, int columns = rows>
using Table = std::array<std::array<Complex, columns>, rows>;

constexpr int colours = abi::colours;
using Spinor = Table<abi::spins, colours>;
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

/// Names the 16-bit format in a template argument, where the other formats are named by double and float.
struct Fixed {};
template <class Stored>
using Arithmetic = std::conditional_t<std::is_same_v<Stored, double>, double, float>;

/// Reads complex number k of a block that holds `size` numbers.
template <class Stored>
Complex number(const void* field, std::int64_t block, int size, int k) {
  if constexpr (std::is_same_v<Stored, Fixed>) {
    const auto* const words = static_cast<const std::int32_t*>(field) + block * (size + 1);
    const double scale = std::bit_cast<float>(words[0]);
    return scale * Complex(words[1 + k], 65536.0 * static_cast<std::int16_t>(words[1 + k]));
  } else {
    return static_cast<const std::complex<Stored>*>(field)[block * size + k];
  }
}

/// Reads table number `which` from a block that holds `tables` tables.
template <class Stored, int rows, int columns>
Table<rows, columns> read(const void* field, std::int64_t block, int which = 0, int tables = 1) {
  Table<rows, columns> numbers;
  int k = which * rows * columns;
  for (auto& row : numbers)
    for (Complex& entry : row) entry = number<Stored>(field, block, tables * rows * columns, k++);
  return numbers;
}

template <class Stored, std::size_t rows, std::size_t columns>
void write(void* field, std::int64_t block, const std::array<std::array<Complex, columns>, rows>& numbers) {
  if constexpr (std::is_same_v<Stored, Fixed>) {
    double largest = 0;
    for (const auto& row : numbers)
      for (const Complex& entry : row)
        for (const double part : {entry.real(), entry.imag()})
          if (std::abs(part) > largest || std::isnan(part)) largest = std::abs(part);
    const auto scale = static_cast<float>(largest / (32766 * 65536.0));
    auto* to = static_cast<std::int32_t*>(field) + block * (rows * columns + 1);
    *to++ = std::bit_cast<std::int32_t>(scale);
    for (const auto& row : numbers)
      for (const Complex& entry : row) {
        const Complex steps = std::isnormal(scale) ? entry / (65536.0 * scale) : 0;
        const auto low = static_cast<std::uint16_t>(std::lround(steps.imag()));
        *to++ = static_cast<std::int32_t>(65536 * std::lround(steps.real() - low / 65536.0) + low);
      }
  } else {
    auto* to = static_cast<std::complex<Stored>*>(field) + block * rows * columns;
    for (const auto& row : numbers)
      for (const Complex& entry : row) *to++ = std::complex<Stored>(entry);
  }
}

template <class Stored>
Spinor read_spinor(const void* field, std::int64_t block) {
  return read<Stored, abi::spins, colours>(field, block);
}

/// Completes two rows to a link, whose third row is `factor` times the conjugate of their cross product.
inline ColourMatrix completed(const Table<2, colours>& rows, Complex factor = 1) {
  const auto& [a, b] = rows;
  ColourMatrix u{a, b};
  for (int c = 0; c < colours; ++c) {
    const int next = (c + 1) % colours;
    const int last = (c + 2) % colours;
    u.back()[c] = factor * std::conj(a[next] * b[last] - a[last] * b[next]);
  }
  return u;
}

/// sum += factor numbers
template <class Numbers>
void add(Numbers& sum, double factor, const Numbers& numbers) {
  for (std::size_t s = 0; s < sum.size(); ++s)
    for (int c = 0; c < colours; ++c) sum[s][c] += factor * numbers[s][c];
}

/// Multiplies each row of `numbers`, as a colour vector, by u.
template <std::size_t rows>
auto operator*(const ColourMatrix& u, const std::array<std::array<Complex, colours>, rows>& numbers) {
  Table<rows, colours> result{};
  for (std::size_t s = 0; s < rows; ++s)
    for (int a = 0; a < colours; ++a)
      for (int b = 0; b < colours; ++b) result[s][a] += u[a][b] * numbers[s][b];
  return result;
}

/// Returns a neighbour times the boundary's phase. It comes from the halo, or else from local(index of the
/// block).
template <class Stored, int rows, class Local>
Table<rows, colours> read_neighbour(const abi::StencilTable& table, const abi::Neighbour& neighbour, int block,
                                    int blocks, const Local& local) {
  const abi::LanePermutation& permutation = table.permutations[neighbour.permutation];
  Table<rows, colours> numbers;
  if (permutation.owners > 0) {
    const std::int64_t index = std::int64_t{table.halo_sites[neighbour.halo]} * blocks + block;
    numbers = table.float_halo ? read<float, rows, colours>(table.halo, index)
                               : read<Stored, rows, colours>(table.halo, index);
  } else {
    // A local neighbour is rounded just as one from a halo is, so that a rank boundary changes no bit.
    std::array<std::complex<Arithmetic<Stored>>, std::size_t{rows} * colours> stored;
    write<Arithmetic<Stored>>(stored.data(), 0, local(std::int64_t{neighbour.vector} * blocks + block));
    numbers = read<Arithmetic<Stored>, rows, colours>(stored.data(), 0);
  }
  if (permutation.phased)
    for (auto& row : numbers)
      for (Complex& entry : row) entry *= number<Arithmetic<Stored>>(table.phases, neighbour.permutation, 1, 0);
  return numbers;
}

/// Like read_neighbour, for a block that is taken from `field` as it is stored.
template <class Stored, int rows>
Table<rows, colours> fetch(const abi::StencilTable& table, const void* field, const abi::Neighbour& neighbour,
                           int block, int blocks) {
  return read_neighbour<Stored, rows>(table, neighbour, block, blocks, [&](std::int64_t index) {
    return read<Stored, rows, colours>(field, index);
  });
}

/// Writes input(index of a block) to the message, for each block of these records.
template <class Stored, class Input>
void pack_blocks(const abi::Pack& args, abi::Range records, const Input& input) {
  for (std::int64_t i = records.begin; i < records.end; ++i)
    for (int block = 0; block < args.blocks; ++block) {
      const auto numbers = input(std::int64_t{args.records[i].vector} * args.blocks + block);
      const std::int64_t index = std::int64_t{args.records[i].sites_before} * args.blocks + block;
      if (args.float_halo) {
        write<float>(args.message, index, numbers);
      } else {
        write<Stored>(args.message, index, numbers);
      }
    }
}

/// Packs whole blocks, each of which has this many rows of colours.
template <class Stored, int rows>
void pack_rows(const abi::Pack& args, abi::Range records) {
  pack_blocks<Stored>(args, records,
                      [&](std::int64_t index) { return read<Stored, rows, colours>(args.field, index); });
}

/// block += factor times one chirality of a packed field.
template <class Stored>
void add_packed(CloverBlock& block, Complex factor, const void* field, std::int64_t site, int chirality) {
  constexpr int n = abi::half_spinor_size;
  const auto packed = read<Stored, 1, abi::clover_block_size>(field, site, chirality, 2)[0];
  int next = n / 2;
  for (int row = 0; row < n; ++row) {
    const Complex pair = packed[row / 2];
    block[row][row] += factor * (row % 2 == 0 ? pair.real() : pair.imag());
    for (int column = row + 1; column < n; ++column, ++next) {
      block[row][column] += factor * packed[next];
      block[column][row] += factor * std::conj(packed[next]);
    }
  }
}

constexpr Complex i_gamma5(int chirality) { return chirality == 0 ? I : minus_I; }

/// The diagonal term of one chirality as a dense matrix.
template <class Stored>
CloverBlock site_block(const abi::DiagonalTerm& term, std::int64_t site, int chirality) {
  const Complex twisted_mass = term.twisted_mass * i_gamma5(chirality);
  CloverBlock block{};
  for (int k = 0; k < abi::half_spinor_size; ++k)
    block[k][k] = term.diagonal + (term.twisted_clover == nullptr ? twisted_mass : 0);
  if (term.clover != nullptr) add_packed<Stored>(block, term.factor, term.clover, site, chirality);
  if (term.twisted_clover != nullptr)
    add_packed<Stored>(block, twisted_mass, term.twisted_clover, site, chirality);
  return block;
}

/// sum += term psi
template <class Stored>
void add_diagonal_term(Spinor& sum, const abi::DiagonalTerm& term, std::int64_t site, const Spinor& psi) {
  if (term.clover == nullptr && term.twisted_mass == 0) return add(sum, term.diagonal, psi);
  for (int chirality = 0; chirality < 2; ++chirality) {
    const CloverBlock block = site_block<Stored>(term, site, chirality);
    for (int i = 0; i < abi::half_spinor_size; ++i)
      for (int j = 0; j < abi::half_spinor_size; ++j)
        sum[2 * chirality + i / colours][i % colours] +=
            block[i][j] * psi[2 * chirality + j / colours][j % colours];
  }
}

extern const abi::BlasKernels blas;

/// Runs a sweep's BLAS on one site.
template <class Stored>
void run_blas_at(const abi::FusedBlas* then, std::int64_t site) {
  constexpr int precision = std::is_same_v<Stored, double> ? 0 : std::is_same_v<Stored, float> ? 1 : 2;
  if (then != nullptr) blas.run[precision](*then, {site, site + 1});
}

inline bool has_converged(abi::ConvergedSources converged, int source) {
  return source < abi::max_masked_sources && (converged >> source & 1) != 0;
}

/// out = on_dslash H in + on_x x, and then the BLAS.
template <class Stored, auto hopping_term_at, class Dslash>
void sweep(const Dslash& args, abi::Range steps) {
  const auto& [stencil, terms, output] = args;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    const std::int64_t site = stencil.table.vectors[step];
    for (int block = 0; block < stencil.blocks; ++block) {
      if (has_converged(stencil.converged, block)) continue;
      const std::int64_t index = site * stencil.blocks + block;
      Spinor result{};
      add_diagonal_term<Stored>(result, terms.on_dslash, site, hopping_term_at(stencil, step, block));
      if (output.x != nullptr)
        add_diagonal_term<Stored>(result, terms.on_x, site, read_spinor<Stored>(output.x, index));
      write<Stored>(output.out, index, result);
    }
    run_blas_at<Stored>(output.then, site);
  }
}

}  // namespace ql::arch::scalar
