// Fields of colour matrices, such as links, momenta and forces, and what is done to them site by site.
#pragma once

#include "kernels/abi/forces.hpp"
#include "lattice/blas/fused_blas.hpp"

namespace ql {

/// A field of `matrices` colour matrices per site.
constexpr FieldShape matrix_shape(int matrices, Sites sites = Sites::all) {
  return {.precision = Precision::f64,
          .sites = sites,
          .components = abi::matrix_size,
          .sources = 1,
          .depth = matrices};
}

/// The links in the directions first, ..., first + directions - 1, on the given sites.
struct LinkSubset {
  int first = 0, directions = axes;
  Sites sites = Sites::all;
};

/// Each site's matrices from number `first` on, in the form that kernels take.
abi::SomeMatrices matrices_from(FieldSpan field, int first);

/// Copies the matrices `which` of `in` to the same sites of `out`, where they begin at number `out_first`.
void copy_matrices(FieldSpan out, int out_first, FieldView in, const LinkSubset& which);

/// out = keep out + factor in
void combine(FieldSpan out, double keep, double factor, FieldView in);
/// The sum of Re tr(a^dagger b). Collective.
double real_product(FieldView a, FieldView b);

/// Sets U = exp(scale TA(X)) U, where X is a matrix of `exponents` and TA is the traceless anti-Hermitian part.
/// Only links on the sites of `exponents` change: one for each of its matrices, from `first_direction` on.
void exponentiate_onto(FieldSpan links, FieldView exponents, double scale, int first_direction = 0);
/// Multiplies each link from the left by the projection of offset + X to SU(N), where X is the link's matrix in
/// `sums`.
void project_onto(FieldSpan links, FieldView sums, double offset);

}  // namespace ql
