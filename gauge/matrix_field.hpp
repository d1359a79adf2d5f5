// Fields of colour matrices, such as links, momenta and forces, and what is done to them site by site.
#pragma once

#include "kernels/abi/forces.hpp"
#include "lattice/blas/fused_blas.hpp"
#include "lattice/field/typed_field.hpp"
#include "lattice/field/workspace.hpp"

namespace ql {

struct ColourMatrices {
  static constexpr bool holds(const FieldShape& shape) {
    return shape.precision == Precision::f64 && shape.blocks() == 1 && shape.components % abi::matrix_size == 0;
  }
};
using MatrixView = ViewOf<ColourMatrices>;
using MatrixSpan = SpanOf<ColourMatrices>;
using MatrixField = FieldOf<ColourMatrices>;
using MatrixLoan = FieldOf<ColourMatrices, Workspace::Loan>;

/// The shape of a field with `matrices` colour matrices at each site.
constexpr FieldShape matrix_shape(int matrices, Sites sites = Sites::all) {
  return {.precision = Precision::f64, .sites = sites, .components = matrices * abi::matrix_size};
}
inline int matrices_per_site(MatrixView field) { return field.shape().components / abi::matrix_size; }

/// Views each matrix as a source of its own, as copies and halos take them. The field may have any precision.
template <class View>
View matrices_as_sources(const View& field) {
  const FieldShape& shape = field.shape();
  return {field.lattice(),
          {shape.precision, shape.sites, abi::matrix_size, shape.components / abi::matrix_size},
          field.data()};
}

/// The links in the directions first, ..., first + directions - 1, on the given sites.
struct LinkSubset {
  int first = 0, directions = axes;
  Sites sites = Sites::all;
};

/// Each site's matrices from number `first` on, in the form that kernels take.
abi::SomeMatrices matrices_from(MatrixSpan field, int first);

/// Copies the matrices `which` of `in` to the same sites of `out`, where they begin at number `out_first`.
void copy_matrices(MatrixSpan out, int out_first, MatrixView in, const LinkSubset& which);

/// out = keep out + factor in
void combine(MatrixSpan out, double keep, double factor, MatrixView in);
/// The sum of Re tr(a^dagger b). Collective.
double real_product(MatrixView a, MatrixView b);
/// The same sum over each time slice. Collective.
Reals real_products_by_slice(MatrixView a, MatrixView b);

/// Sets U = exp(scale TA(X)) U, where X is a matrix of `exponents` and TA is the traceless anti-Hermitian part.
/// Only links on the sites of `exponents` change: one for each of its matrices, from `first_direction` on.
void exponentiate_onto(MatrixSpan links, MatrixView exponents, double scale, int first_direction = 0);
/// The same, as molecular dynamics and the flow need it. It is faster, but its rounding depends
/// on the back end.
void move_links(MatrixSpan links, MatrixView momenta, double time, int first_direction = 0);
/// Multiplies each link from the left by the projection of offset + X to SU(N), where X is the link's matrix in
/// `sums`.
void project_onto(MatrixSpan links, MatrixView sums, double offset);

}  // namespace ql
