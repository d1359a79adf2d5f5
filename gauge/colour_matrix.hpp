// One colour matrix on the host, for work that is done link by link.
#pragma once

#include <array>
#include <complex>
#include <utility>

#include "kernels/abi/backend.hpp"
#include "lattice/field/site_access.hpp"

namespace ql {

using ColourVector = std::array<std::complex<double>, abi::colours>;
/// By rows.
using ColourMatrix = std::array<ColourVector, abi::colours>;

/// Matrix `which` of a row of complex numbers.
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

/// The SU(N) matrix that Gram-Schmidt makes of all rows but the last. Not finite if they are dependent.
ColourMatrix reunitarised(ColourMatrix u);

/// The largest error in any entry when u or its adjoint is rebuilt from two rows; 0 where links are never
/// compressed.
double compression_error(const ColourMatrix& u);

}  // namespace ql
