// Copies between a coarse field and dense matrices in the CPU's memory.
#pragma once

#include <Eigen/Core>

#include "lattice/field/field.hpp"

namespace ql {

/// Returns `count` sources from `first` on, at the aggregate with this index, as the columns of a matrix. The
/// index is counted from the field's own start. Columns beyond its last source are those of the next
/// aggregates.
Eigen::MatrixXcd read_columns(FieldView coarse, int index, int rows, int first, int count);
void write_columns(FieldSpan coarse, int index, int first, const Eigen::MatrixXcd& columns);
/// The sum of all the sources' columns over this rank's aggregates. It takes a single copy from a device.
Eigen::MatrixXcd summed_columns(FieldView coarse, int rows);

}  // namespace ql
