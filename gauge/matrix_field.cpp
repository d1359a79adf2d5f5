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

void rotate(void (*kernel)(const abi::Rotate&, Range), abi::SomeMatrices links, MatrixView sums,
            double number) {
  const abi::Rotate args{links.first, sums.data(),      links.per_site, matrices_per_site(sums),
                         number,      sums.live_lanes()};
  for_each_range(sums, [&](int, Range vectors) { kernel(args, vectors); });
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
  rotate(links.lattice().backend().links->exponentiate,
         matrices_from(links[exponents.shape().sites], first_direction), exponents, scale);
}

void move_links(MatrixSpan links, MatrixView momenta, double time, int first_direction) {
  rotate(links.lattice().backend().forces->move_links,
         matrices_from(links[momenta.shape().sites], first_direction), momenta, time);
}

void project_onto(MatrixSpan links, MatrixView sums, double offset) {
  rotate(links.lattice().backend().links->project, matrices_from(links, 0), sums, offset);
}

}  // namespace ql
