#include "lattice/blas/time_slices.hpp"

#include "comm/exact_sum.hpp"

namespace ql {
namespace {

/// An ordinary floating-point sum with the interface of ExactSum.
struct RoundedSum {
  void add(double term) { value += term; }
  void merge(const RoundedSum& other) { value += other.value; }

  double value = 0;
};

/// This rank's contribution to the sum over each slice, in the order of a SliceTable.
template <class Sum>
std::vector<Sum> local_sums(const Reduction& terms, FieldView field) {
  const Geometry& geometry = field.lattice().geometry();
  const FieldShape& shape = field.shape();
  const std::size_t per_source = static_cast<std::size_t>(geometry.local[time_axis]) * shape.ls;
  std::vector parts(field.lattice().team().parts(), std::vector<Sum>(shape.sources * per_source));
  terms.for_each_site([&](int part, const Coord& x, int block, Complex term) {
    parts[part][block / shape.ls * per_source + x[time_axis] * shape.ls + block % shape.ls].add(term.real());
  });
  std::vector<Sum> sums(static_cast<std::size_t>(shape.blocks()) * geometry.global[time_axis]);
  for (const std::vector<Sum>& part : parts)
    for (std::size_t i = 0; i < part.size(); ++i)
      sums[(i / per_source * geometry.global[time_axis] + geometry.origin[time_axis]) * shape.ls +
           i % per_source]
          .merge(part[i]);
  return sums;
}

}  // namespace

SliceTable slice_sums(const Reduction& terms, FieldView field) {
  SliceTable table(field);
  Communicator& comm = field.lattice().comm();
  if (field.lattice().settings().reproducible) {
    std::vector<ExactSum> sums = local_sums<ExactSum>(terms, field);
    ExactSum::sum_over_ranks(comm, sums);
    std::ranges::transform(sums, table.values().begin(), &ExactSum::value);
  } else {
    std::ranges::transform(local_sums<RoundedSum>(terms, field), table.values().begin(), &RoundedSum::value);
    comm.sum(table.values());
  }
  return table;
}

SliceTable slice_products(FieldView a, FieldView b) {
  const FieldShape& shape = a.shape();
  // Each block is taken for a source, so that it has a sum of its own.
  const Reduction terms(a, shape.blocks(), Reduction::Kind::exact);
  const abi::Product product{a.data(), b.data()};
  for_each_range(a, [&](int part, Range vectors) {
    a.lattice().backend().blas->run[index_of(shape.precision)](
        {shape.components, shape.blocks(), 1, 0, 1, 0, nullptr, &product, nullptr, terms.sums(part), 0},
        vectors);
  });
  return slice_sums(terms, a);
}

void scale_slices(FieldSpan field, const SliceTable& factors) {
  Lattice& lattice = field.lattice();
  const FieldShape& shape = field.shape();
  const double* numbers = factors.values().data();
  Buffer on_device;
  if (lattice.device() != nullptr) {
    on_device = lattice.copy_of(factors.values());
    numbers = on_device.as<double>();
  }
  run_at_sites(field, lattice.backend().sites->scale_slices,
               {field.data(), shape.sources, shape.ls, shape.components, numbers});
}

}  // namespace ql
