#include "gauge/matrix_field.hpp"

namespace ql {
namespace {

/// Views the rows of the matrices as colour vectors, which FusedBlas accepts.
template <class View>
View by_rows(View field) {
  const FieldShape& shape = field.shape();
  return {field.lattice(),
          {shape.precision, shape.sites, abi::colours, 1, shape.depth * abi::colours},
          field.data()};
}

template <class View>
View matrices_as_sources(View field) {
  return {field.lattice(), field.shape().flat().with_sources(field.shape().depth), field.data()};
}

void rotate(abi::SomeMatrices links, FieldView sums, double offset, double scale, abi::ToGroup map) {
  const abi::Rotate args{.links = links.first,
                         .sums = sums.data(),
                         .links_per_site = links.per_site,
                         .sums_per_site = sums.shape().depth,
                         .offset = offset,
                         .scale = scale,
                         .map = map,
                         .live_lanes = sums.live_lanes()};
  for_each_range(sums, [&](int, Range vectors) { sums.lattice().backend().links->rotate(args, vectors); });
}

}  // namespace

abi::SomeMatrices matrices_from(FieldSpan field, int first) {
  const int count = field.shape().depth;
  return {field.data() + field.vector_bytes() / count * first, count};
}

void copy_matrices(FieldSpan out, int out_first, FieldView in, const LinkSubset& which) {
  copy_sources(matrices_as_sources(out[which.sites]), out_first, matrices_as_sources(in[which.sites]),
               which.first, which.directions);
}

void combine(FieldSpan out, double keep, double factor, FieldView in) {
  FusedBlas().set(by_rows(out), {{keep, by_rows(out)}, {factor, by_rows(in)}}).run();
}

double real_product(FieldView a, FieldView b) {
  return FusedBlas().dot(by_rows(a), by_rows(b)).run().real(0)[0];
}

void exponentiate_onto(FieldSpan links, FieldView exponents, double scale, int first_direction) {
  rotate(matrices_from(links[exponents.shape().sites], first_direction), exponents, 0, scale,
         abi::ToGroup::exponential);
}

void project_onto(FieldSpan links, FieldView sums, double offset) {
  rotate(matrices_from(links, 0), sums, offset, 1, abi::ToGroup::projection);
}

}  // namespace ql
