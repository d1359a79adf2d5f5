// A single colour matrix on the CPU, for work that is done link by link.
#pragma once

#include <array>
#include <complex>
#include <utility>

#include "kernels/abi/backend.hpp"
#include "lattice/field/site_access.hpp"

namespace ql {

using ColourVector = std::array<std::complex<double>, abi::colours>;
/// The indices are [row][column].
using ColourMatrix = std::array<ColourVector, abi::colours>;

/// Reads matrix number `which` from a sequence of complex numbers that holds one matrix after another.
template <class Numbers>
ColourMatrix matrix_from(const Numbers& numbers, int which) {
  const auto row = [&]<int... c>(int r, std::integer_sequence<int, c...>) {
    return ColourVector{numbers[which * abi::matrix_size + r * abi::colours + c]...};
  };
  return [&]<int... r>(std::integer_sequence<int, r...> all) {
    return ColourMatrix{row(r, all)...};
  }(std::make_integer_sequence<int, abi::colours>());
}

template <class Numbers>
void set_matrix(const Numbers& numbers, int which, const ColourMatrix& u) {
  int k = which * abi::matrix_size;
  for (const ColourVector& row : u)
    for (const auto& entry : row) numbers.set(k++, entry);
}

bool is_finite(const ColourMatrix& u);

std::complex<double> determinant(const ColourMatrix& u);

/// Orthonormalises all rows but the last by Gram-Schmidt, and completes them to an SU(N) matrix. The result is
/// not finite if those rows are linearly dependent.
ColourMatrix reunitarised(ColourMatrix u);

/// The largest error in any entry when u or its adjoint is rebuilt from two rows. It is 0 if the number of
/// colours allows no compression.
double compression_error(const ColourMatrix& u);

}  // namespace ql
