// Any number of fields of one source each, as the columns of a tall matrix V.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "lattice/field/random.hpp"
#include "solvers/krylov/linear_map.hpp"

namespace ql {

/// Sets a field to the noise with this number.
using Noise = FunctionRef<void(FieldSpan field, std::uint64_t number)>;

/// The Noise of fine fields, which is unlike any that a user's seed gives.
inline constexpr auto start_noise = [](FieldSpan field, std::uint64_t number) {
  fill_gaussian(field, number, RandomUse::start_vector);
};

/// In 64 or 32 bits. All that touches fields is collective.
class VectorSet {
 public:
  /// With none yet.
  VectorSet(Lattice& lattice, const FieldShape& shape) : spare_(lattice, shape) {}

  int size() const { return static_cast<int>(vectors_.size()); }
  const FieldShape& shape() const { return spare_.shape(); }
  Lattice& lattice() const { return spare_.lattice(); }
  FieldSpan operator[](int i) const { return vectors_[i]; }
  /// New vectors are zero.
  void resize(int count);

  /// V^dagger v, of the first `count` columns.
  Eigen::VectorXcd overlaps(FieldView v, int count) const;
  /// v += V weights, of as many columns as there are weights.
  void add_to(FieldSpan v, const Eigen::VectorXcd& weights) const;

  /// Makes vector i orthonormal to those before it, and returns what it had along them. If it lies in their
  /// span, noise takes its place.
  Eigen::VectorXcd orthonormalise(int i, Noise noise = start_noise);
  void orthonormalise_all();

  /// In place, V = V rotation, up to a phase in each column. The columns of `rotation` are orthonormal. It
  /// changes as many vectors as it has rows, and leaves those past its columns arbitrary.
  void rotate(const Eigen::MatrixXcd& rotation);

  /// Turns orthonormal vectors into the Ritz vectors of a Hermitian matrix, and returns their rising values.
  Eigen::VectorXd rayleigh_ritz(LinearMap matrix);

 private:
  void add_terms(FusedBlas& blas, FieldSpan v, const Eigen::VectorXcd& weights, int first) const;

  Field spare_;
  std::vector<Field> vectors_;
  std::uint64_t replacements_ = 0;
};

/// Of a small Hermitian matrix, given its upper triangle. The values rise.
struct SmallModes {
  Eigen::VectorXd values;
  Eigen::MatrixXcd vectors;
};
SmallModes modes_of(const Eigen::MatrixXcd& upper);

}  // namespace ql
