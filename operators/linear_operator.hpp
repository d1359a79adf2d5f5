// The square matrices that are made from a Dirac operator, in the one form that solvers take.
#pragma once

#include <variant>

#include "operators/dirac_operator.hpp"

namespace ql {

/// M on all sites.
struct FullOperator {
  static constexpr Kernel kernel = Kernel::full;
  static constexpr Sites sites = Sites::all;

  Sums apply(DiracOperator& dirac, FieldSpan out, FieldView in, Dagger dagger, const Fused& blas) const {
    return dirac.full(out, in, dagger, blas);
  }
};

/// A Schur complement of M on one parity.
struct SchurOperator {
  static constexpr Kernel kernel = Kernel::schur;
  Sites sites;
  SchurForm form = SchurForm::asymmetric;

  Sums apply(DiracOperator& dirac, FieldSpan out, FieldView in, Dagger dagger, const Fused& blas) const {
    return dirac.even_odd().schur(out, in, form, dagger, blas);
  }
};

/// A multiple of the anti-Hermitian hopping term K of SkewParts, acting on one parity. Its results lie on the
/// other parity, but they are held in fields of the input's shape, because only the adjoint ever reads them.
struct HoppingOperator {
  static constexpr Kernel kernel = Kernel::hop;
  Sites sites;
  double factor;

  Sums apply(DiracOperator& dirac, FieldSpan out, FieldView in, Dagger dagger, const Fused& blas) const {
    return dagger == Dagger::no ? dirac.skew_parts()->skew(relabelled(out), in, factor, blas)
                                : dirac.skew_parts()->skew(out, relabelled(in), -factor, blas);
  }
};

/// M with the preconditioning of SsorParts.
struct SsorOperator {
  static constexpr Kernel kernel = Kernel::full;
  static constexpr Sites sites = Sites::all;

  Sums apply(DiracOperator& dirac, FieldSpan out, FieldView in, Dagger dagger, const Fused& blas) const {
    return dirac.ssor_parts()->ssor(out, in, dagger, blas);
  }
};

using OperatorKind = std::variant<FullOperator, SchurOperator, HoppingOperator, SsorOperator>;

/// The full operator on all sites, and the Schur operator on one parity.
inline OperatorKind full_or_schur(Sites sites, SchurForm form = SchurForm::asymmetric) {
  return sites == Sites::all ? OperatorKind(FullOperator{}) : SchurOperator{sites, form};
}

/// The work that a matrix has done, summed over all ranks and sources.
struct Tally {
  double flops = 0;
  std::int64_t applications = 0;
};

/// One of these kinds of matrix, made from a given Dirac operator or from its adjoint.
struct LinearOperator {
  DiracOperator& dirac;
  OperatorKind kind;
  Dagger dagger = Dagger::no;
  /// If this is not null, each application adds its work to the tally.
  Tally* tally = nullptr;

  /// The sites of the fields that it acts on.
  Sites sites() const {
    return std::visit([](const auto& own) { return own.sites; }, kind);
  }
  /// The form of a Schur operator, or nothing for the other kinds.
  std::optional<SchurForm> schur_form() const {
    const auto* const schur = std::get_if<SchurOperator>(&kind);
    return schur != nullptr ? std::optional(schur->form) : std::nullopt;
  }

  LinearOperator adjoint() const { return {dirac, kind, flipped(dagger), tally}; }
  /// The hopping term K times `factor`, acting on the same sites as this operator.
  LinearOperator hopping(double factor) const {
    return {dirac, HoppingOperator{sites(), factor}, Dagger::no, tally};
  }

  /// Collective. `out` must not be `in`.
  Sums apply(FieldSpan out, FieldView in, const Fused& blas = {}) const;

  /// Whether A^dagger A is faster as a whole than as two applications. Only then may apply_square be called.
  bool has_square() const { return std::holds_alternative<HoppingOperator>(kind) && dagger == Dagger::no; }
  /// out = (A^dagger A + shift) in
  Sums apply_square(FieldSpan out, FieldView in, double shift, const Fused& blas) const;

  /// Adds so many applications to the tally. The two functions above do this themselves.
  void count(FieldView in, int times, abi::ConvergedSources converged = 0) const;
};

/// A^dagger A + shift
struct ShiftedSquare {
  LinearOperator root;
  double shift;
};

/// M^dagger M on the sites of `like`. Refuses an operator for which it would mix the parities.
ShiftedSquare parity_normal(const LinearOperator& like);

}  // namespace ql
