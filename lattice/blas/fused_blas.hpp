// Linear algebra on quark fields, with a coefficient and a sum for each source.
//
// A FusedBlas is a list of updates and inner products. The list runs in one pass over memory with one
// reduction, either by itself or inside an operator's sweeps:
//
//   const Sums sums = FusedBlas().set(r, {{1, r}, {-alpha, w}}).dot(r, r).run();
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "kernels/abi/blas.hpp"
#include "lattice/blas/reduction.hpp"
#include "lattice/field/field.hpp"

namespace ql {

/// All fields in a list must have the same shape, and must outlive the list.
class FusedBlas {
 public:
  struct Term {
    Term(Complex coefficient, FieldView x) : coefficients(coefficient, x.shape().sources), field(x) {}
    Term(double coefficient, FieldView x) : Term(Complex(coefficient), x) {}
    Term(Complexes each, FieldView x) : coefficients(std::move(each)), field(x) {}
    /// The handle must outlive the runs of the list.
    Term(const Coefficients& each, FieldView x);

    /// One of these two holds the coefficients.
    Complexes coefficients;
    const double* on_device = nullptr;
    FieldView field;
  };

  FusedBlas() = default;
  FusedBlas(const FusedBlas&) = delete;
  FusedBlas& operator=(const FusedBlas&) = delete;

  /// Appends the update out = the sum of the terms, which see the results of all earlier
  /// updates. Only the first abi::max_terms of them may be `out`. A term's field is not read for a source whose
  /// coefficient is zero.
  FusedBlas& set(FieldSpan out, std::span<const Term> terms);
  FusedBlas& set(FieldSpan out, std::initializer_list<Term> terms) { return set(out, std::span(terms)); }
  /// Appends the inner product left^dagger right, which is taken after all updates.
  FusedBlas& dot(FieldView left, FieldView right);

  FusedBlas& clear();

  bool empty() const { return !like_; }
  bool writes(FieldView field) const;

  /// Runs the list. Collective if it has inner products.
  Sums run(abi::ConvergedSources converged = 0) const;

  /// One run of a list inside a sweep that the caller makes, such as a Dslash.
  class Launch {
   public:
    /// The sweep covers the sites of `like`.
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
  std::vector<Complex> coefficients_;
};

inline const FusedBlas no_blas{};

/// The list as a kernel's arguments take it: a pointer, which is null if the list is empty.
inline const abi::FusedBlas* unless_empty(const abi::FusedBlas& blas) {
  return blas.update_count + blas.product_count > 0 ? &blas : nullptr;
}

/// The fused BLAS that an operator runs within its own sweeps.
struct Fused {
  /// Updates that run before the operator. They may write its input and read the old contents of its output.
  const FusedBlas& before = no_blas;
  /// Updates and inner products that run after the operator. They may read its output, and must not write its
  /// input.
  const FusedBlas& then = no_blas;
  /// The sources that may be skipped. Their output and sums are arbitrary, and each of their updates may or may
  /// not be made.
  abi::ConvergedSources converged = 0;
};

/// Multiplies the upper two spin components by `upper` and the lower two by `lower`. The field must have 64 or
/// 32 bits.
void scale_chiralities(FieldSpan spinors, Complex upper, Complex lower);

/// |x|^2 of each source. Collective.
inline Reals norm2(FieldView x) { return FusedBlas().dot(x, x).run().real(0); }

}  // namespace ql
