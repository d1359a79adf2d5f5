// The results of inner products, and the coefficients that a solver makes from them.
//
// Both are handles. On a GPU their numbers stay in its memory, where the next kernel can use them, and the CPU
// waits for them only when it reads them. On a CPU, and wherever several ranks add up a sum, they are plain
// numbers.
#pragma once

#include <algorithm>
#include <complex>
#include <memory>
#include <valarray>
#include <vector>

#include "lattice/lattice.hpp"

namespace ql {

using Complex = std::complex<double>;

/// One number per source.
using Complexes = std::valarray<Complex>;
using Reals = std::valarray<double>;

inline Complexes as_complex(const Reals& reals) {
  Complexes result(reals.size());
  std::ranges::copy(reals, std::begin(result));
  return result;
}

/// Some complex numbers that a device may still be computing.
class AwaitedNumbers {
 public:
  AwaitedNumbers() = default;
  explicit AwaitedNumbers(std::vector<Complex> values) : values_(std::move(values)), count_(values_.size()) {}
  /// Takes room for `count` numbers in the device's memory, for a kernel to fill.
  AwaitedNumbers(Lattice& lattice, std::size_t count);

  std::size_t size() const { return count_; }
  /// Null if the numbers are not on a device, or once the CPU has read them.
  double* on_device() const { return room_ && values_.empty() ? room_->on_device.as<double>() : nullptr; }
  /// The kernel must write the numbers here too.
  double* copy_on_cpu() const { return room_->on_cpu.as<double>(); }
  Lattice& lattice() const { return *lattice_; }
  /// Waits for the numbers.
  const std::vector<Complex>& values() const;

 private:
  mutable std::vector<Complex> values_;
  std::size_t count_ = 0;
  Lattice* lattice_ = nullptr;
  std::shared_ptr<Lattice::SumSpace::Results> room_;
};

/// A coefficient for each source. Reading it waits for the sums from which it was made.
class Coefficients {
 public:
  explicit Coefficients(AwaitedNumbers numbers) : numbers_(std::move(numbers)) {}

  const AwaitedNumbers& numbers() const { return numbers_; }
  Complexes values() const { return {numbers_.values().data(), numbers_.size()}; }

 private:
  AwaitedNumbers numbers_;
};

/// The results of the inner products of a FusedBlas, numbered in the order in which they were listed.
class Sums {
 public:
  Sums(AwaitedNumbers numbers, int products) : numbers_(std::move(numbers)), products_(products) {}

  Complex operator()(int product, int source) const { return numbers_.values()[source * products_ + product]; }
  Complexes operator[](int product) const;
  Reals real(int product) const;

  /// Returns numerators / sum 0, without waiting for the sum. A quotient is zero if its divisor, or the
  /// quotient itself, is too small or too large to be squared.
  Coefficients dividing(const Complexes& numerators) const { return quotients(numerators, 0, false); }
  /// Returns numerators / Re(sum 0 + second_weight sum 1) in the same way. A quotient is zero unless its
  /// divisor is a normal number.
  Coefficients dividing_by_real_part(const Complexes& numerators, double second_weight = 0) const {
    return quotients(numerators, second_weight, true);
  }

 private:
  Coefficients quotients(const Complexes& numerators, double second_weight, bool are_real) const;

  AwaitedNumbers numbers_;
  int products_;
};

}  // namespace ql
