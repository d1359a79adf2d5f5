// Any number of fields of one source each, as the columns of a tall matrix V.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "lattice/field/random.hpp"
#include "solvers/krylov/linear_map.hpp"

namespace ql {

/// A function that fills a field with noise. `number` selects the noise vector.
using Noise = FunctionRef<void(FieldSpan field, std::uint64_t number)>;

/// The Noise for fields on the fine lattice. It is independent of any noise that a user's seed gives.
inline constexpr auto start_noise = [](FieldSpan field, std::uint64_t number) {
  fill_gaussian(field, number, RandomUse::start_vector);
};

/// The vectors have 64 or 32 bits. Every function that touches fields is collective.
class VectorSet {
 public:
  /// The new set is empty.
  VectorSet(Lattice& lattice, const FieldShape& shape) : spare_(lattice, shape) {}

  int size() const { return static_cast<int>(vectors_.size()); }
  const FieldShape& shape() const { return spare_.shape(); }
  Lattice& lattice() const { return spare_.lattice(); }
  FieldSpan operator[](int i) const { return vectors_[i]; }
  /// New vectors are zero.
  void resize(int count);

  /// Returns V^dagger v for the first `count` columns of V.
  Eigen::VectorXcd overlaps(FieldView v, int count) const;
  /// v += V weights, using as many columns of V as there are weights.
  void add_to(FieldSpan v, const Eigen::VectorXcd& weights) const;

  /// Orthonormalises vector i against the earlier vectors, and returns its former components along them. If it
  /// lies in their span, it is replaced by noise.
  Eigen::VectorXcd orthonormalise(int i, Noise noise = start_noise);
  void orthonormalise_all();

  /// Sets V = V rotation in place, up to a phase in each column. `rotation` must have orthonormal columns. If
  /// it is m by n, the first n vectors hold the result, and the next m - n are left with arbitrary contents.
  void rotate(const Eigen::MatrixXcd& rotation);

  /// Turns orthonormal vectors into the Ritz vectors of a Hermitian matrix, and returns the Ritz values in
  /// ascending order.
  Eigen::VectorXd rayleigh_ritz(LinearMap matrix);

 private:
  void add_terms(FusedBlas& blas, FieldSpan v, const Eigen::VectorXcd& weights, int first) const;

  Field spare_;
  std::vector<Field> vectors_;
  std::uint64_t replacements_ = 0;
};

/// The eigenpairs of a small Hermitian matrix, in ascending order. `modes_of` reads only the upper triangle.
struct SmallModes {
  Eigen::VectorXd values;
  Eigen::MatrixXcd vectors;
};
SmallModes modes_of(const Eigen::MatrixXcd& upper);

}  // namespace ql
