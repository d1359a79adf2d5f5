// A plane wave in one row of every aggregate gives a sum over the offsets, each with a known phase. Using as
// many waves as there are offsets separates the terms of that sum.
#include <Eigen/LU>

#include "lattice/field/batches.hpp"
#include "lattice/geometry/phases.hpp"
#include "solvers/multigrid/coarse_access.hpp"
#include "solvers/multigrid/galerkin.hpp"
#include "solvers/multigrid/settings.hpp"
#include "solvers/multigrid/site_matrices.hpp"

namespace ql {
namespace {

/// exp(i q . x), for the wave vector q that goes with an offset.
Complex wave(const Geometry& geometry, const Coord& offset, const Coord& x) {
  double turns = 0;
  for (int axis = 0; axis < axes; ++axis) {
    // A third of a turn from one aggregate to the next keeps the waves furthest apart.
    const int extent = geometry.global[axis];
    turns += static_cast<double>(offset[axis] * std::max(1, (extent + 1) / 3) * x[axis] % extent) / extent;
  }
  return half_turns(2 * turns);
}

/// A coarse field with a source for each wave, which lies in one row.
Field waves_in_row(const CoarseOperator& result, int row) {
  const Aggregates& aggregates = result.aggregates();
  const auto count = static_cast<int>(result.offsets().size());
  Field waves(aggregates.lattice(), aggregates.shape(result.rows(), count));
  Eigen::MatrixXcd numbers = Eigen::MatrixXcd::Zero(row + 1, waves.vectors() * count);
  aggregates.for_each([&](const Coord& aggregate, int index) {
    for (int j = 0; j < count; ++j)
      numbers(row, index * count + j) =
          wave(aggregates.geometry(), result.offsets()[j], aggregate + aggregates.geometry().origin);
  });
  write_columns(waves, 0, 0, numbers);
  return waves;
}

void apply_to_waves(const CoarseOperator& result, Transfer& transfer, LinearMap matrix) {
  Lattice& lattice = result.aggregates().lattice();
  const int rows = result.rows();
  const std::vector<Batch> batches = even_batches(static_cast<int>(result.offsets().size()), multigrid_batch);
  const Field images(lattice, transfer.fine_shape(batches.front().count));
  const Field restricted(lattice, transfer.coarse_shape(images.shape().sources));
  // Only the restriction gains from a batch if the matrix does not, since a wave needs just one column of P.
  const int at_once = FineMatrix::is_faster_by_source(images.shape()) ? 1 : images.shape().sources;
  const Field waves(lattice, transfer.coarse_shape(at_once));
  const Field in(lattice, transfer.fine_shape(at_once));
  const Field out(lattice, in.shape());
  for (int row = 0; row < rows; ++row) {
    lattice.allow_interrupt();
    lattice.log()(LogLevel::progress, "multigrid: column {} of {} of the coarse operator", row + 1, rows);
    const Field all_waves = waves_in_row(result, row);
    for (const Batch batch : batches) {
      for (int j = 0; j < batch.count; j += at_once) {
        copy_sources(waves, 0, all_waves, batch.first + j, std::min(at_once, batch.count - j));
        transfer.prolong_row(in, waves, row);
        matrix(out, in, {});
        copy_sources(images, j, out, 0, at_once);
      }
      transfer.restrict_to_coarse(restricted, images);
      for (int j = 0; j < batch.count; ++j)
        copy_sources(result.matrices(), (batch.first + j) * rows + row, restricted, j, 1);
    }
  }
}

void separate_offsets(const CoarseOperator& result) {
  const Geometry& geometry = result.aggregates().geometry();
  const std::vector<Coord>& offsets = result.offsets();
  const auto directions = static_cast<int>(offsets.size());
  Eigen::MatrixXcd phases(directions, directions);
  for (int direction = 0; direction < directions; ++direction)
    for (int k = 0; k < directions; ++k) phases(direction, k) = wave(geometry, offsets[k], offsets[direction]);
  mix_blocks(result.matrices(), result.rows(), phases.inverse(), waves_in_row(result, 0));
}

}  // namespace

CoarseOperator galerkin_by_waves(Transfer& transfer, LinearMap matrix, Reach reach) {
  CoarseOperator result(transfer, reach);
  apply_to_waves(result, transfer, matrix);
  separate_offsets(result);
  return result;
}

}  // namespace ql
