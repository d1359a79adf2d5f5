// How the CPU reads and writes a coarse field, whose lanes run down each source's column.
#pragma once

#include <Eigen/Core>

#include "lattice/field/vector_format.hpp"

namespace ql {

/// The field must be in the CPU's memory. The index of an aggregate is counted from the field's own start.
template <class Real>
class CoarseAccess {
 public:
  CoarseAccess(std::conditional_t<std::is_const_v<Real>, FieldView, FieldSpan> field, int rows)
      : format_(field.lattice().backend(), Precision::f32),
        data_(reinterpret_cast<Real*>(field.data())),
        rows_(rows),
        sources_(field.shape().sources),
        column_reals_(format_.reals() * field.shape().ls * field.shape().components) {}

  /// Calls visit(row, real part, imaginary part) down a column.
  template <class Visit>
  void for_each_row(int index, int source, const Visit& visit) const {
    Real* vector = data_ + (std::int64_t{index} * sources_ + source) * column_reals_;
    for (int first = 0; first < rows_; first += format_.lanes, vector += format_.reals())
      for (int lane = 0; lane < std::min(format_.lanes, rows_ - first); ++lane)
        visit(first + lane, vector[lane * format_.lane_step],
              vector[lane * format_.lane_step + format_.part_step]);
  }

  /// Returns some sources at one aggregate, as the columns of a matrix.
  Eigen::MatrixXcd read(int index, int first, int count) const {
    Eigen::MatrixXcd matrix(rows_, count);
    for (int j = 0; j < count; ++j)
      for_each_row(index, first + j, [&](int row, float re, float im) { matrix(row, j) = {re, im}; });
    return matrix;
  }

  void write(int index, int first, const Eigen::MatrixXcd& matrix) const {
    for (int j = 0; j < matrix.cols(); ++j)
      for_each_row(index, first + j, [&](int row, float& re, float& im) {
        re = static_cast<float>(matrix(row, j).real());
        im = static_cast<float>(matrix(row, j).imag());
      });
  }

 private:
  VectorFormat format_;
  Real* data_;
  int rows_, sources_;
  std::ptrdiff_t column_reals_;
};

}  // namespace ql
