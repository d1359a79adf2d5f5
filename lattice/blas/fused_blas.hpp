// Linear algebra on quark fields, with a coefficient and a sum for each source.
//
// An FusedBlas lists updates and inner products. It runs in one pass over memory with one reduction, by itself
// or inside an operator's sweeps:
//
//   const Sums sums = FusedBlas().set(r, {{1, r}, {-alpha, w}}).dot(r, r).run();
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

/// The results of an FusedBlas's products.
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
class FusedBlas {
 public:
  struct Term {
    Term(Complex coefficient, FieldView x) : coefficients(coefficient, x.shape().sources), field(x) {}
    Term(double coefficient, FieldView x) : Term(Complex(coefficient), x) {}
    Term(Complexes each, FieldView x) : coefficients(std::move(each)), field(x) {}

    Complexes coefficients;
    FieldView field;
  };

  FusedBlas() = default;
  FusedBlas(const FusedBlas&) = delete;
  FusedBlas& operator=(const FusedBlas&) = delete;

  /// out = the sum of up to three terms, which see all earlier updates. A term is not read for a source whose
  /// coefficient is zero.
  FusedBlas& set(FieldSpan out, std::initializer_list<Term> terms);
  /// left^dagger right, after all updates.
  FusedBlas& dot(FieldView left, FieldView right);

  FusedBlas& clear();

  bool empty() const { return !like_; }
  bool writes(FieldView field) const;

  /// Collective if there are products.
  Sums run(abi::ConvergedSources converged = 0) const;

  /// One run, for a caller that has the sweep.
  class Launch {
   public:
    /// Over the sites of `like`.
    Launch(const FusedBlas& blas, FieldView like, abi::ConvergedSources converged);
    abi::FusedBlas arguments(int part) const;
    Sums finish() const;

   private:
    const FusedBlas& blas_;
    FieldShape shape_;
    abi::ConvergedSources converged_;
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

inline const FusedBlas no_blas{};

/// As a sweep's arguments take it.
inline const abi::FusedBlas* unless_empty(const abi::FusedBlas& blas) {
  return blas.update_count + blas.product_count > 0 ? &blas : nullptr;
}

/// What an operator takes into its sweeps.
struct Fused {
  /// Updates, which may write the operator's input and read its old output.
  const FusedBlas& before = no_blas;
  /// May read the output, and must not write the input.
  const FusedBlas& then = no_blas;
  /// For these sources the output and the sums are arbitrary, and each update may or may not be made.
  abi::ConvergedSources converged = 0;
};

/// Multiplies the upper two spins and the lower two by their own factors. Not in 16 bits.
void scale_chiralities(FieldSpan spinors, Complex upper, Complex lower);

/// |x|^2 of each source. Collective.
inline Reals norm2(FieldView x) { return FusedBlas().dot(x, x).run().real(0); }

}  // namespace ql
