#include "lattice/blas/slice_algebra.hpp"

#include "lattice/blas/reduction.hpp"
#include "lattice/field/batches.hpp"
#include "lattice/geometry/phases.hpp"

namespace ql {
namespace {

/// The factors of exp(-i p x), in the order of abi::SliceSums::phases.
std::vector<Complex> axis_phases(const Geometry& geometry, std::span<const Momentum> momenta) {
  std::vector<Complex> phases;
  for (const Momentum& momentum : momenta)
    for (int axis = 0; axis < time_axis; ++axis)
      for (int x = 0; x < geometry.local[axis]; ++x) {
        const std::int64_t turns =
            std::int64_t{momentum[axis]} * (geometry.origin[axis] + x) % geometry.global[axis];
        phases.push_back(half_turns(-2.0 * static_cast<double>(turns) / geometry.global[axis]));
      }
  return phases;
}

}  // namespace

SliceAlgebra::SliceAlgebra(Lattice& lattice) : lattice_(lattice), slices_(lattice, Precision::f64) {
  lattice.require_sound(KernelFamily::measurements);
}

MomentumTable SliceAlgebra::sums(int terms, int size, std::span<const Momentum> momenta, Kernel kernel) const {
  // A thread's sums must stay in its cache, and an exact sum keeps a term for each site of the slice.
  constexpr int most_sums = 2048;
  const Geometry& geometry = lattice_.geometry();
  std::optional<MomentumTable> made;
  lattice_.comm().together([&] { made.emplace(terms, std::ssize(momenta), geometry.global[time_axis], size); });
  MomentumTable table = std::move(made).value();  // NOLINT(bugprone-unchecked-optional-access): it is filled.
  for (const Batch waves : even_batches(table.momenta(), abi::most_momenta)) {
    const Buffer phases =
        lattice_.copy_of<Complex>(axis_phases(geometry, momenta.subspan(waves.first, waves.count)));
    for (const Batch some : even_batches(terms, most_sums / (waves.count * size))) {
      const std::vector<Complex> totals = Reduction::by_slice(
          lattice_, slices_.items_per_slice(), some.count * waves.count * size,
          [&](int time, const Reduction& reduction) {
            slices_.for_each_range(time, [&](const abi::Slice& slice, int part, Range items) {
              kernel({slice, waves.count, phases.as<double>(), reduction.sums(part)}, some.first, some.count,
                     items);
            });
          });
      auto next = totals.begin();
      for (int t = 0; t < table.times(); ++t)
        for (int term = 0; term < some.count; ++term)
          for (int momentum = 0; momentum < waves.count; ++momentum, next += size)
            std::copy_n(next, size, table(some.first + term, waves.first + momentum, t).begin());
      lattice_.allow_interrupt();
    }
  }
  return table;
}

MomentumTable SliceAlgebra::spin_products(FieldView left, FieldView right,
                                          std::span<const abi::BlockPair> pairs, int run,
                                          std::span<const Momentum> momenta) const {
  const FieldShape& shape = left.shape();
  ensure(shape.precision == Precision::f64 && shape.sites == Sites::all && holds_quarks(shape) &&
             right.shape() == shape.with_sources(right.shape().sources),
         "products by slice are of like 64-bit quark fields on all sites");
  const int spins = shape.components / abi::colours;
  const Buffer list = lattice_.copy_of(pairs);
  return sums(static_cast<int>(pairs.size()), spins * spins, momenta,
              [&](const abi::SliceSums& over, int first, int count, Range items) {
                lattice_.backend().measure->spin_products(
                    {over, left.data(), right.data(), shape.blocks(), right.shape().blocks(), spins, run,
                     list.as<abi::BlockPair>() + first, count},
                    items);
              });
}

std::vector<Eigen::MatrixXcd> SliceAlgebra::hermitian_products(FieldView left, FieldView right) const {
  const int n = left.shape().sources;
  std::vector<abi::BlockPair> pairs;
  for (int i = 0; i < n; ++i)
    for (int j = i; j < n; ++j) pairs.push_back({i, j});
  const MomentumTable table = spin_products(left, right, pairs, 1, at_rest);
  std::vector<Eigen::MatrixXcd> matrices;
  for (int t = 0; t < slices_.count(); ++t) {
    Eigen::MatrixXcd& matrix = matrices.emplace_back(n, n);
    for (int pair = 0; const auto [i, j] : pairs) {
      matrix(i, j) = table(pair++, 0, lattice_.geometry().origin[time_axis] + t)[0];
      matrix(j, i) = std::conj(matrix(i, j));
    }
  }
  return matrices;
}

void SliceAlgebra::mix(FieldSpan out, FieldView in, std::span<const Eigen::MatrixXcd> matrices) const {
  const int n = in.shape().sources;
  ensure(out.shape() == FieldShape{.components = abi::colours, .sources = n} && in.shape() == out.shape() &&
             out.data() != in.data(),
         "slices are mixed between two like fields of colour vectors");
  const Buffer matrix = lattice_.allocate(sizeof(Complex) * n * n);
  for (int t = 0; t < slices_.count(); ++t) {
    lattice_.backend().memory->copy(matrix.data(), matrices[t].data(), matrix.bytes());
    slices_.for_each_range(t, [&](const abi::Slice& slice, int, Range items) {
      lattice_.backend().measure->mix({slice, out.data(), in.data(), n, matrix.as<double>()}, items);
    });
  }
}

}  // namespace ql
