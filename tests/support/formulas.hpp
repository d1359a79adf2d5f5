// Small dense matrices, and the formulas of lattice QCD written with them.
//
// Nothing here uses a kernel or a field of the library. So these can check the kernels that every back end
// shares, `scalar` included.
#pragma once

#include "tests/support/arrays.hpp"

namespace ql::test {

struct Dense {
  /// The identity times a number.
  explicit Dense(int size, Complex diagonal = 0);
  /// Matrix `index` of an array of them.
  Dense(int size, const Array& matrices, std::int64_t index);

  Complex& operator()(int row, int column) { return entries[row * n + column]; }
  Complex operator()(int row, int column) const { return entries[row * n + column]; }

  int n;
  /// By rows.
  Array entries;
};

Dense operator+(Dense a, const Dense& b);
Dense operator*(Complex factor, Dense a);
Dense operator*(const Dense& a, const Dense& b);
Dense dagger(const Dense& a);
Complex trace_of(const Dense& a);
Complex determinant_of(Dense a);
Dense traceless_antihermitian(const Dense& a);
/// By its Taylor series.
Dense exponential_of(const Dense& a);
/// X (X^dagger X)^(-1/2), divided by the principal root of its determinant.
Dense projected_to_group(const Dense& x);

/// A gamma matrix of the DeGrand-Rossi basis.
Dense dirac_matrix(int mu);

/// The product of the links from x along some steps, where 2 mu is forward and 2 mu + 1 is backward.
Dense link_product(const Array& links, const Coord& dims, Coord x, const std::vector<int>& steps);
/// One step of stout smearing in four dimensions.
Array stout_links(const Array& links, const Coord& dims, double rho);

/// The clover operator in the form with kappa, on a periodic lattice.
struct CloverFormula {
  Coord dims;
  double kappa, csw, mu;
  /// The factor of each direction in the hopping term.
  std::array<double, 8> weights{1, 1, 1, 1, 1, 1, 1, 1};

  Dense diagonal_term(const Array& links, const Coord& x) const;
  Array apply(const Array& links, const Array& spinor) const;
};

/// The orthogonal projection of a spinor onto some vectors, made separately in each block of sites and in each
/// chirality.
Array projected_by_blocks(const Array& spinor, const std::vector<Array>& vectors, const Coord& dims,
                          const Coord& block);

}  // namespace ql::test
