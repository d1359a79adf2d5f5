#include "gauge/matrix_field.hpp"

#include "lattice/blas/time_slices.hpp"

namespace ql {
namespace {

/// Views the rows of the matrices as colour vectors, which FusedBlas accepts.
template <class View>
View by_rows(View field) {
  const FieldShape& shape = field.shape();
  return {field.lattice(),
          {shape.precision, shape.sites, abi::colours, 1, shape.components / abi::colours},
          field.data()};
}

void rotate(abi::SomeMatrices links, MatrixView sums, double offset, double scale, abi::ToGroup map) {
  const abi::Rotate args{.links = links.first,
                         .sums = sums.data(),
                         .links_per_site = links.per_site,
                         .sums_per_site = matrices_per_site(sums),
                         .offset = offset,
                         .scale = scale,
                         .map = map,
                         .live_lanes = sums.live_lanes()};
  for_each_range(sums, [&](int, Range vectors) { sums.lattice().backend().links->rotate(args, vectors); });
}

}  // namespace

abi::SomeMatrices matrices_from(MatrixSpan field, int first) {
  const int count = matrices_per_site(field);
  return {field.data() + field.vector_bytes() / count * first, count};
}

void copy_matrices(MatrixSpan out, int out_first, MatrixView in, const LinkSubset& which) {
  copy_sources(matrices_as_sources<FieldSpan>(out[which.sites]), out_first,
               matrices_as_sources<FieldView>(in[which.sites]), which.first, which.directions);
}

void combine(MatrixSpan out, double keep, double factor, MatrixView in) {
  FusedBlas()
      .set(by_rows<FieldSpan>(out), {{keep, by_rows<FieldView>(out)}, {factor, by_rows<FieldView>(in)}})
      .run();
}

double real_product(MatrixView a, MatrixView b) {
  return FusedBlas().dot(by_rows<FieldView>(a), by_rows<FieldView>(b)).run().real(0)[0];
}

Reals real_products_by_slice(MatrixView a, MatrixView b) {
  const SliceTable rows = slice_products(by_rows<FieldView>(a), by_rows<FieldView>(b));
  Reals sums(rows.times());
  for (int t = 0; t < rows.times(); ++t)
    for (int row = 0; row < rows.ls(); ++row) sums[t] += rows(0, t, row);
  return sums;
}

void exponentiate_onto(MatrixSpan links, MatrixView exponents, double scale, int first_direction) {
  rotate(matrices_from(links[exponents.shape().sites], first_direction), exponents, 0, scale,
         abi::ToGroup::exponential);
}

void project_onto(MatrixSpan links, MatrixView sums, double offset) {
  rotate(matrices_from(links, 0), sums, offset, 1, abi::ToGroup::projection);
}

}  // namespace ql
