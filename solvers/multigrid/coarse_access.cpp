#include "solvers/multigrid/coarse_access.hpp"

#include "lattice/field/vector_format.hpp"

namespace ql {
namespace {

/// Some columns of one aggregate in the CPU's memory, stored as the field stores them.
struct StagedColumns {
  StagedColumns(FieldView coarse, int index, int first, Eigen::Index count)
      : format(coarse.lattice().backend(), Precision::f32),
        height(coarse.shape().ls * coarse.shape().components),
        reals(count * height * format.reals()),
        offset(coarse.vector_bytes() / coarse.shape().sources *
               (std::size_t{1} * index * coarse.shape().sources + first)) {}

  /// The lanes run down a column.
  LaneValues<float> from(int row, int column) {
    return {&reals[(column * height + row / format.lanes) * format.reals()], format, row % format.lanes};
  }

  VectorFormat format;
  int height;
  std::vector<float> reals;
  std::size_t offset;
};

}  // namespace

Eigen::MatrixXcd read_columns(FieldView coarse, int index, int rows, int first, int count) {
  StagedColumns staged(coarse, index, first, count);
  coarse.lattice().backend().memory->copy(staged.reals.data(), coarse.data() + staged.offset,
                                          staged.reals.size() * sizeof(float));
  Eigen::MatrixXcd columns(rows, count);
  for (int column = 0; column < count; ++column)
    for (int row = 0; row < rows; ++row) columns(row, column) = staged.from(row, column)[0];
  return columns;
}

Eigen::MatrixXcd summed_columns(FieldView coarse, int rows) {
  const int sources = coarse.shape().sources;
  const auto count = static_cast<int>(coarse.vectors() * sources);
  const Eigen::MatrixXcd all = read_columns(coarse, 0, rows, 0, count);
  Eigen::MatrixXcd sum = Eigen::MatrixXcd::Zero(rows, sources);
  for (int first = 0; first < count; first += sources) sum += all.middleCols(first, sources);
  return sum;
}

void write_columns(FieldSpan coarse, int index, int first, const Eigen::MatrixXcd& columns) {
  StagedColumns staged(coarse, index, first, columns.cols());
  for (int column = 0; column < columns.cols(); ++column)
    for (int row = 0; row < columns.rows(); ++row) staged.from(row, column).set(0, columns(row, column));
  coarse.lattice().backend().memory->copy(coarse.data() + staged.offset, staged.reals.data(),
                                          staged.reals.size() * sizeof(float));
}

}  // namespace ql
