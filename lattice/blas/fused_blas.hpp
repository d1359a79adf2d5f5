// Linear algebra on quark fields, with a coefficient and a sum for each source.
//
// An Algebra lists updates and inner products. It runs in one pass over memory with one reduction, by itself or
// inside an operator's sweeps:
//
//   const Sums sums = Algebra().set(r, {{1, r}, {-alpha, w}}).dot(r, r).run();
#pragma once

#include <complex>
#include <initializer_list>
#include <optional>
#include <valarray>
#include <vector>

#include "kernels/abi/blas.hpp"
#include "lattice/blas/reduction.hpp"
#include "lattice/field/field.hpp"

namespace ql {

using Complex = std::complex<double>;

/// One number per source.
using Complexes = std::valarray<Complex>;
using Reals = std::valarray<double>;

/// The results of an Algebra's products.
class Sums {
 public:
  Sums(std::vector<Complex> values, int products) : values_(std::move(values)), products_(products) {}

  Complex operator()(int product, int source) const { return values_[source * products_ + product]; }
  Complexes operator[](int product) const;
  Reals real(int product) const;

 private:
  std::vector<Complex> values_;
  int products_;
};

/// All its fields have one shape, and must outlive it.
class Algebra {
 public:
  struct Term {
    Term(Complex coefficient, FieldView x) : coefficients(coefficient, x.shape().sources), field(x) {}
    Term(double coefficient, FieldView x) : Term(Complex(coefficient), x) {}
    Term(Complexes each, FieldView x) : coefficients(std::move(each)), field(x) {}

    Complexes coefficients;
    FieldView field;
  };

  Algebra() = default;
  Algebra(const Algebra&) = delete;
  Algebra& operator=(const Algebra&) = delete;

  /// out = the sum of up to three terms, which see all earlier updates. A term is not read for a source whose
  /// coefficient is zero.
  Algebra& set(FieldSpan out, std::initializer_list<Term> terms);
  /// left^dagger right, after all updates.
  Algebra& dot(FieldView left, FieldView right);

  Algebra& clear();

  bool empty() const { return !like_; }
  bool writes(FieldView field) const;

  /// Collective if there are products.
  Sums run(abi::Idle idle = 0) const;

  /// One run, for a caller that has the sweep.
  class Launch {
   public:
    /// Over the sites of `like`.
    Launch(const Algebra& algebra, FieldView like, abi::Idle idle);
    abi::Algebra arguments(int part) const;
    Sums finish() const;

   private:
    const Algebra& algebra_;
    FieldShape shape_;
    abi::Idle idle_;
    Reduction reduction_;
  };

 private:
  void admit(FieldView field);

  std::optional<FieldView> like_;
  std::vector<abi::Update> updates_;
  std::vector<abi::Product> products_;
  /// The updates point into these, which stay where they are when the list grows.
  std::vector<Complexes> coefficients_;
};

inline const Algebra no_algebra{};

/// As a sweep's arguments take it.
inline const abi::Algebra* unless_empty(const abi::Algebra& algebra) {
  return algebra.update_count + algebra.product_count > 0 ? &algebra : nullptr;
}

/// What an operator takes into its sweeps.
struct Fused {
  /// Updates, which may write the operator's input and read its old output.
  const Algebra& before = no_algebra;
  /// May read the output, and must not write the input.
  const Algebra& then = no_algebra;
  /// For these sources the output and the sums are arbitrary, and each update may or may not be made.
  abi::Idle idle = 0;
};

/// Multiplies the upper two spins and the lower two by their own factors. Not in 16 bits.
void scale_chiralities(FieldSpan spinors, Complex upper, Complex lower);

/// |x|^2 of each source. Collective.
inline Reals norm2(FieldView x) { return Algebra().dot(x, x).run().real(0); }

}  // namespace ql
