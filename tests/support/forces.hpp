// Forces against finite differences.
#pragma once

#include "hmc/flavours.hpp"
#include "tests/support/arrays.hpp"

namespace ql::test {

LatticeSettings lattice_with(const std::string& options);

/// A new field that holds a plain array.
Field imported(Lattice& lattice, const FieldShape& shape, const Array& array);

inline MatrixField imported_links(Lattice& lattice, const Array& array) {
  return MatrixField(imported(lattice, matrix_shape(axes), array));
}

/// This rank's part of the formula links, with the lattice's boundary.
void set_formula_links(FieldSpan links);
/// A random element of the algebra on every link.
MatrixField random_direction(Lattice& lattice);

/// The derivative of S(exp(t direction) links), to fourth order in the step.
double slope_of(FunctionRef<double(MatrixView links)> action, MatrixView links, MatrixView direction);
/// The relative difference between that and what the force gives.
double slope_error(FunctionRef<double(MatrixView links)> action, MatrixView links, MatrixView force);

/// The larger of that for this action at the formula links, and of the relative difference between its value
/// and what its refresh has returned.
double force_error(Lattice& lattice, ActionSettings settings, Flavours flavours = {});

/// The words are an operator's options, a bar, and those of the sea quarks.
Flavours flavours_with(const std::string& words);

/// With phases on two axes.
Quarks clover_quarks(double kappa, double mu = 0);
Quarks mobius_quarks(double mass, int ls = 2);

}  // namespace ql::test
