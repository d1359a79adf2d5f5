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

/// Some consecutive directions, on some sites.
struct LinkSubset {
  int first = 0, directions = axes;
  Sites sites = Sites::all;
};

/// Each site's matrices from this one on, as kernels take them.
abi::SomeMatrices matrices_from(FieldSpan field, int first);

/// Copies those matrices of `in` to the places from `out_first` on.
void copy_matrices(FieldSpan out, int out_first, FieldView in, const LinkSubset& which);

/// out = keep out + factor in
void combine(FieldSpan out, double keep, double factor, FieldView in);
/// The sum of Re tr(a^dagger b). Collective.
double real_product(FieldView a, FieldView b);

/// Multiplies links from the left by exp(scale TA(x)), with x from `exponents`: those on its sites, and in as
/// many directions as it has matrices.
void exponentiate_onto(FieldSpan links, FieldView exponents, double scale, int first_direction = 0);
/// The same with the projection of offset + x to the group.
void project_onto(FieldSpan links, FieldView sums, double offset);

}  // namespace ql
