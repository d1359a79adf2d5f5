// Linear algebra that keeps the time slices apart: sums with momenta, Gram matrices, and mixing. The fields
// have 64 bits and cover all sites. Everything here is collective.
#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

#include "lattice/blas/sums.hpp"
#include "lattice/field/slices.hpp"

namespace ql {

/// The momentum 2 pi n / L along x, y and z. A sum is weighted with exp(-i p x), where x counts from the
/// origin.
using Momentum = std::array<int, 3>;
inline constexpr std::array<Momentum, 1> at_rest{};

/// A few sums for each of some terms, each momentum and each time slice of the whole lattice.
class MomentumTable {
 public:
  MomentumTable(int terms, int momenta, int times, int size)
      : momenta_(momenta),
        times_(times),
        size_(size),
        values_(std::size_t{1} * terms * momenta * times * size) {}

  int momenta() const { return momenta_; }
  int times() const { return times_; }
  std::span<Complex> operator()(int term, int momentum, int t) {
    return {&values_[index(term, momentum, t)], size_};
  }
  std::span<const Complex> operator()(int term, int momentum, int t) const {
    return {&values_[index(term, momentum, t)], size_};
  }

 private:
  std::size_t index(int term, int momentum, int t) const {
    return ((std::size_t{1} * term * momenta_ + momentum) * times_ + t) * size_;
  }

  int momenta_, times_;
  std::size_t size_;
  std::vector<Complex> values_;
};

class SliceAlgebra {
 public:
  explicit SliceAlgebra(Lattice& lattice);

  /// Runs a kernel that adds to the sums [term][momentum][size], for `count` terms from `first` on.
  using Kernel = FunctionRef<void(const abi::SliceSums& over, int first, int count, Range items)>;
  /// On a reproducible lattice the sums are exact.
  MomentumTable sums(int terms, int size, std::span<const Momentum> momenta, Kernel kernel) const;

  /// For each pair, the matrix [a][b] of left_a^dagger right_b between the spins, summed over `run` blocks.
  MomentumTable spin_products(FieldView left, FieldView right, std::span<const abi::BlockPair> pairs, int run,
                              std::span<const Momentum> momenta) const;

  /// left^dagger right on each of this rank's slices, for fields of colour vectors with which that is
  /// Hermitian.
  std::vector<Eigen::MatrixXcd> hermitian_products(FieldView left, FieldView right) const;
  /// out = in matrices[t] on each of this rank's slices, for two different fields of colour vectors.
  void mix(FieldSpan out, FieldView in, std::span<const Eigen::MatrixXcd> matrices) const;

 private:
  Lattice& lattice_;
  Slices slices_;
};

}  // namespace ql
