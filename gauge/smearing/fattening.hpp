// The fat links of improved staggered quarks, and their gradients. Nothing here needs unitary links.
//
// The gradient G of a real function S of some matrices U is defined by dS = Re tr(G^dagger dU). All fields have
// four matrices at each site, and every function is collective.
#pragma once

#include "gauge/matrix_field.hpp"

namespace ql {

/// The weight of each single path from x to x + mu. A staple of three, five or seven links steps aside along
/// one, two or three other axes, and Lepage's steps aside twice along one.
struct Fattening {
  double one_link = 1, three_staple = 0, five_staple = 0, seven_staple = 0, lepage = 0;

  bool operator==(const Fattening&) const = default;
  bool has_staples() const { return *this != Fattening{one_link}; }
  /// The largest norm that a fat link can have, if it is made of unitary links.
  double bound() const;
};

/// `fat` must not be `links`.
void fatten(MatrixSpan fat, MatrixView links, const Fattening& weights, Workspace& workspace);
/// Adds the gradient by the links, given that by the fat links.
void add_fattening_gradient(MatrixSpan gradient, MatrixView links, MatrixView by_fat, const Fattening& weights,
                            Workspace& workspace);

/// Sets `out` to `weight` times the product of three links in a row.
void multiply_three_links(MatrixSpan out, MatrixView links, double weight);
/// Adds the gradient by the links, given that by their products with a weight of one.
void add_three_link_gradient(MatrixSpan gradient, MatrixView links, MatrixView by_products,
                             Workspace& workspace);

/// out = V (V^dagger V)^(-1/2), which is in U(N). `out` may be `v`.
void unitarise(MatrixSpan out, MatrixView v);
/// Turns the gradient by that projection into the gradient by V. Where V^dagger V has an eigenvalue below
/// `filter`, it takes the gradient of V (V^dagger V + filter)^(-1/2), which stays finite.
void pull_back_unitarisation(MatrixSpan gradient, MatrixView v, double filter);

/// Adds the force that belongs to a gradient by the links.
void add_force_of_gradient(MatrixSpan force, MatrixView gradient, MatrixView links);

}  // namespace ql
