// Linear algebra that mixes the sources of a field. It treats a field as a tall matrix with one column for each
// source.
//
// Like a FusedBlas, a BlockBlas is a list of operations that runs in one pass over memory:
//
//   const SourceMatrix squares = BlockBlas().set(r, r, z, -alpha).gram(r, r);
#pragma once

#include <Eigen/Core>
#include <optional>
#include <variant>
#include <vector>

#include "kernels/abi/blas.hpp"
#include "lattice/field/field.hpp"

namespace ql {

/// A square matrix with a row and a column for each source.
using SourceMatrix = Eigen::MatrixXcd;

/// All fields in a list must have the same shape, with 64 or 32 bits and at most abi::max_mixed sources. They
/// must outlive the list.
class BlockBlas {
 public:
  /// Appends the update out = base + in * matrix, which sees the results of all earlier updates. Any of the
  /// fields may be the same.
  BlockBlas& set(FieldSpan out, const std::optional<FieldView>& base, FieldView in, const SourceMatrix& matrix);

  void run();
  /// Runs the updates, and returns left^dagger right. Collective.
  SourceMatrix gram(FieldView left, FieldView right);

 private:
  void admit(FieldView field);
  std::vector<std::complex<double>> sweep(FieldView like, const abi::Product& gram);

  std::optional<FieldView> like_;
  std::vector<abi::Mix> mixes_;
  std::vector<std::variant<Eigen::MatrixXcd, Eigen::MatrixXcf>> matrices_;
};

}  // namespace ql
