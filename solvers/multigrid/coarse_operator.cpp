#include "solvers/multigrid/coarse_operator.hpp"

#include <Eigen/LU>

#include "lattice/field/batches.hpp"
#include "lattice/geometry/phases.hpp"
#include "solvers/multigrid/coarse_access.hpp"
#include "solvers/multigrid/settings.hpp"

namespace ql {

CoarseOperator::CoarseOperator(Transfer& transfer, LinearMap fine, Reach reach)
    : aggregates_(transfer.aggregates()),
      rows_(transfer.rows()),
      offsets_(aggregates_.offsets(reach)),
      matrices_(aggregates_.lattice(), transfer.coarse_shape(rows_ * static_cast<int>(offsets_.size()))),
      stencil_(aggregates_, offsets_, rows_) {
  // A plane wave in one row of every aggregate gives a sum over the offsets, each with a known phase. Using as
  // many waves as there are offsets separates the terms of that sum.
  probe(transfer, fine);
  unmix();
}

Complex CoarseOperator::wave(const Coord& offset, const Coord& x) const {
  double turns = 0;
  for (int axis = 0; axis < axes; ++axis) {
    // A third of a turn from one aggregate to the next keeps the waves furthest apart.
    const int extent = aggregates_.geometry().global[axis];
    turns += static_cast<double>(offset[axis] * std::max(1, (extent + 1) / 3) * x[axis] % extent) / extent;
  }
  return half_turns(2 * turns);
}

void CoarseOperator::probe(Transfer& transfer, LinearMap fine) {
  Lattice& lattice = aggregates_.lattice();
  const int columns = matrices_.shape().sources;
  const std::vector<Batch> batches = even_batches(columns, multigrid_batch);
  const Field coarse(lattice, transfer.coarse_shape(batches.front().count));
  const Field in(lattice, transfer.fine_shape(batches.front().count));
  const Field out(lattice, in.shape());
  for (const Batch batch : batches) {
    lattice.log()(LogLevel::progress, "multigrid: column {} of {} of the coarse operator", batch.first + 1,
                  columns);
    aggregates_.for_each([&](const Coord& aggregate, int index) {
      Eigen::MatrixXcd waves = Eigen::MatrixXcd::Zero(rows_, batch.count);
      for (int j = 0, column = batch.first; j < batch.count; ++j, ++column)
        waves(column % rows_, j) = wave(offsets_[column / rows_], aggregate + aggregates_.geometry().origin);
      write_columns(coarse, index, 0, waves);
    });
    transfer.prolong(in, coarse, Result::overwritten);
    fine(out, in, {});
    transfer.restrict_to_coarse(coarse, out);
    copy_sources(matrices_, batch.first, coarse, 0, batch.count);
  }
}

void CoarseOperator::unmix() {
  const auto directions = static_cast<int>(offsets_.size());
  Eigen::MatrixXcd phases(directions, directions);
  for (int direction = 0; direction < directions; ++direction)
    for (int k = 0; k < directions; ++k) phases(direction, k) = wave(offsets_[k], offsets_[direction]);
  const Eigen::MatrixXcd inverse = phases.inverse();
  aggregates_.for_each([&](const Coord& aggregate, int index) {
    // This matrix gets a column for each offset.
    Eigen::MatrixXcd sums = read_columns(matrices_, index, rows_, 0, directions * rows_);
    sums.resize(rows_ * rows_, directions);
    for (int k = 0; k < directions; ++k)
      sums.col(k) *= std::conj(wave(offsets_[k], aggregate + aggregates_.geometry().origin));
    sums = sums * inverse;
    sums.resize(rows_, directions * rows_);
    write_columns(matrices_, index, 0, sums);
  });
}

}  // namespace ql
