#include "lattice/blas/time_slices.hpp"

#include "comm/exact_sum.hpp"
#include "lattice/field/site_access.hpp"

namespace ql {
namespace {

/// An ordinary floating-point sum with the interface of ExactSum.
struct RoundedSum {
  void add(double term) { value += term; }
  void merge(const RoundedSum& other) { value += other.value; }

  double value = 0;
};

/// This rank's contribution to the squared norm of each slice, in the order of a SliceTable.
template <class Sum>
std::vector<Sum> local_squares(FieldView field) {
  const Geometry& geometry = field.lattice().geometry();
  const FieldShape& shape = field.shape();
  const std::size_t per_source = static_cast<std::size_t>(geometry.local[time_axis]) * shape.depth;
  std::vector parts(field.lattice().team().parts(), std::vector<Sum>(shape.sources * per_source));
  const CpuAccess<const double> access(field);
  for_each_site(field, [&](const Site& site) {
    for (int source = 0; source < shape.sources; ++source) {
      access.prefetch_next(site, source);
      for (int s = 0; s < shape.depth; ++s) {
        const auto numbers = access(site, source, s);
        double sum = 0;
        for (int k = 0; k < shape.components; ++k) sum += std::norm(numbers[k]);
        parts[site.part][source * per_source + site.x[time_axis] * shape.depth + s].add(sum);
      }
    }
  });
  std::vector<Sum> sums(static_cast<std::size_t>(shape.blocks()) * geometry.global[time_axis]);
  for (const std::vector<Sum>& part : parts)
    for (std::size_t i = 0; i < part.size(); ++i)
      sums[(i / per_source * geometry.global[time_axis] + geometry.origin[time_axis]) * shape.depth +
           i % per_source]
          .merge(part[i]);
  return sums;
}

}  // namespace

SliceTable slice_squares(FieldView field) {
  SliceTable table(field);
  Communicator& comm = field.lattice().comm();
  if (field.lattice().settings().reproducible) {
    std::vector<ExactSum> sums = local_squares<ExactSum>(field);
    ExactSum::sum_over_ranks(comm, sums);
    std::ranges::transform(sums, table.values().begin(), &ExactSum::value);
  } else {
    std::ranges::transform(local_squares<RoundedSum>(field), table.values().begin(), &RoundedSum::value);
    comm.sum(table.values());
  }
  return table;
}

void scale_slices(FieldSpan field, const SliceTable& factors) {
  const int first_time = field.lattice().geometry().origin[time_axis];
  const CpuAccess<double> access(field);
  for_each_site(field, [&](const Site& site) {
    for (int source = 0; source < field.shape().sources; ++source)
      for (int s = 0; s < field.shape().depth; ++s) {
        const auto numbers = access(site, source, s);
        const double factor = factors(source, first_time + site.x[time_axis], s);
        for (int k = 0; k < field.shape().components; ++k) numbers.set(k, factor * numbers[k]);
      }
  });
}

}  // namespace ql
