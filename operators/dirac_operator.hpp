// What solvers and the API know of a Dirac operator M, whatever its action.
#pragma once

#include <bit>

#include "lattice/algebra.hpp"
#include "lattice/field.hpp"

namespace ql {

enum class Dagger { no, yes };
constexpr Dagger flipped(Dagger dagger) { return dagger == Dagger::no ? Dagger::yes : Dagger::no; }

/// On odd sites, and likewise on even ones.
enum class SchurForm {
  asymmetric,  ///< M_oo - M_oe M_ee^-1 M_eo
  symmetric,   ///< 1 - M_oo^-1 M_oe M_ee^-1 M_eo
};

/// Which Schur complement a caller means.
struct SchurChoice {
  Sites parity = Sites::odd;
  SchurForm form = SchurForm::asymmetric;
};

enum class Method { cg, bicgstab, block_cg };

/// The parts whose cost is quoted.
enum class Kernel { hop, schur, full };

/// Per output site and source. Flops are the nominal ones of the literature; bytes are the least that any
/// known method must move if no field is cached.
struct Cost {
  double flops, bytes;
};

/// The blocks of an operator whose hops all change the parity.
class EvenOddParts {
 public:
  virtual ~EvenOddParts() = default;

  /// Builds now what the Schur operator on such fields would build on first use.
  virtual void prepare(const FieldShape& shape, SchurForm form) = 0;

  virtual Sums schur(FieldSpan out, FieldView in, SchurForm form, Dagger dagger, const Fused& algebra) = 0;
  /// The block of H, or of its adjoint, between the parities of the two fields.
  virtual void hop(FieldSpan out, FieldView in, Dagger dagger) = 0;
  /// These two may work in place.
  virtual void site_term(FieldSpan out, FieldView in, Dagger dagger) = 0;
  virtual void site_inverse(FieldSpan out, FieldView in, Dagger dagger) = 0;

  /// The source of the asymmetric Schur system for M x = b: for odd `out`, b_o - M_oe M_ee^-1 b_e.
  virtual void eliminate(FieldSpan out, FieldView b, Dagger dagger) = 0;
  /// Completes x from its `known` parity: if that is odd, x_e = M_ee^-1 (b_e - M_eo x_o).
  virtual void back_substitute(FieldSpan x, Sites known, FieldView b, Dagger dagger) = 0;
};

[[noreturn]] inline void refuse_even_odd() {
  fail(Status::unsupported,
       "this action joins sites of one parity, so it has no even-odd parts or Schur system: use M or M^dagger "
       "M");
}

/// Fields give the precision, the parity and the number of sources. What a precision needs is built on first
/// use, and again after the links change. Every application is collective, and `out` must not be `in`.
class DiracOperator {
 public:
  virtual ~DiracOperator() = default;

  virtual Lattice& lattice() const = 0;
  virtual FieldShape shape(Precision precision, Sites sites, int sources) const = 0;
  virtual Method default_method() const = 0;
  /// For applications to fields of this size. The same on all ranks. Collective.
  virtual Precision fastest_precision(const FieldShape& shape) const = 0;
  /// The most sources like this one that are faster together than apart, on this rank. On a reproducible
  /// lattice it depends on neither ranks nor threads.
  virtual int fastest_batch(const FieldShape& shape) const = 0;
  virtual Cost cost(Kernel kernel, const FieldShape& shape) const = 0;

  virtual Sums full(FieldSpan out, FieldView in, Dagger dagger, const Fused& algebra) = 0;

  virtual bool has_even_odd() const { return false; }
  /// Refuses if there are none.
  virtual EvenOddParts& even_odd() { refuse_even_odd(); }
};

/// A square matrix A made from a Dirac operator: M on all sites, a Schur complement on one parity, or an
/// adjoint.
struct LinearOperator {
  DiracOperator& dirac;
  Sites sites;
  SchurForm form;
  Dagger dagger;
  /// If not null, grows by the nominal flops of each application over all ranks.
  double* flops = nullptr;

  LinearOperator adjoint() const { return {dirac, sites, form, flipped(dagger), flops}; }

  Sums apply(FieldSpan out, FieldView in, const Fused& algebra = {}) const {
    if (flops != nullptr)
      *flops += dirac.cost(sites == Sites::all ? Kernel::full : Kernel::schur, in.shape()).flops *
                (in.shape().sources - std::popcount(algebra.idle)) *
                static_cast<double>(volume(dirac.lattice().geometry().global)) / (sites == Sites::all ? 1 : 2);
    return sites == Sites::all ? dirac.full(out, in, dagger, algebra)
                               : dirac.even_odd().schur(out, in, form, dagger, algebra);
  }
};

}  // namespace ql
