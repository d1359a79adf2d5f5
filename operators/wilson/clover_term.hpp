// The diagonal term M_ee of Wilson fermions and its inverse, in the form that kernels take.
//
// The clover term C is stored without its overall factor, so a change of mass, mu or csw costs only a new
// inverse.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "kernels/abi/wilson.hpp"
#include "operators/dirac_operator.hpp"
#include "operators/wilson/clover_field.hpp"

namespace ql {

enum class CloverForm { linear, exponential };

/// The Hermitian part A of the diagonal term. Its linear form is diagonal + factor C, and its exponential form
/// is diagonal exp(factor C / diagonal). The end terms add to `diagonal` outside the exponent.
struct HermitianPart {
  double diagonal = 0, factor = 0;
  PlaneWeights weights{};
  EndTerms ends{};
  CloverForm form = CloverForm::linear;

  bool operator==(const HermitianPart&) const = default;
};

/// The diagonal term of M, which is A + i twisted_mass gamma5. If there is a flavour mixing, it is that of a
/// doublet, A + i twisted_mass gamma5 tau3 + flavour_mixing tau1.
class CloverTerm {
 public:
  explicit CloverTerm(const std::shared_ptr<const GaugeField>& gauge)
      : field_(std::make_shared<CloverField>(gauge)) {}
  /// Another term, with zero coefficients, which shares C and has an inverse of its own.
  CloverTerm sibling() const { return CloverTerm(field_); }

  void set_coefficients(HermitianPart hermitian, TwistedMasses twisted_mass = {},
                        std::optional<double> flavour_mixing = {});
  const GaugeField& gauge() const { return field_->gauge(); }
  bool has_blocks() const { return own_.factor != 0; }

  /// The term on these sites, as kernels take it, and in temporal gauge if that is given. Collective.
  abi::DiagonalTerm term(Precision precision, Sites sites, Dagger dagger, TemporalGauge* temporal = nullptr);
  /// The same without the twisted mass.
  abi::DiagonalTerm hermitian_term(Precision precision, Sites sites, TemporalGauge* temporal = nullptr);
  /// The inverse of the term on one parity, or, in 32 or 16 bits and without a twisted mass, on all sites.
  /// Fails if the term is singular at any of those sites. Collective.
  abi::DiagonalTerm inverse(Precision precision, Sites parity, Dagger dagger,
                            TemporalGauge* temporal = nullptr);

  /// The sum of ln |det| over the sites of one parity. Collective.
  double log_det(Sites parity);
  /// These add the forces of weight times log_det, and of weight Re y^dagger term x. Collective.
  void add_log_det_force(QuarkForce& force, double weight, Sites parity);
  void add_force(QuarkForce& force, double weight, FieldView y, FieldView x) {
    if (has_leaves()) add_leaf_factors(force, weight, y.data(), x);
  }

 private:
  explicit CloverTerm(std::shared_ptr<CloverField> field) : field_(std::move(field)) {}

  bool has_leaves() const { return has_blocks() && own_.weights != PlaneWeights{}; }
  void add_leaf_factors(QuarkForce& force, double weight, const void* y, FieldView x);
  /// Whether the term is Hermitian and acts on one flavour. Otherwise its inverse consists of two Hermitian
  /// matrices.
  bool is_plain(Sites parity) const { return twisted_mass_.on(parity) == 0 && !flavour_mixing_; }
  /// What the determinant of the term, in the space of chiralities or of flavours, would be without C.
  double bare_determinant(Sites parity) const;
  bool is_exponential() const { return own_.form == CloverForm::exponential; }
  /// C, or the exponential without its first term.
  CloverView blocks(Precision precision, TemporalGauge* temporal = nullptr) {
    return is_exponential()
               ? field_->exponential(own_.factor / own_.diagonal, precision, own_.weights, own_.ends, temporal)
               : field_->get(precision, own_.weights, own_.ends, temporal);
  }
  CloverView inverse_blocks(Precision precision, Sites parity, TemporalGauge* temporal = nullptr);
  CloverView inverse_on_all_sites(Precision precision, TemporalGauge* temporal);

  std::shared_ptr<CloverField> field_;
  /// The weights and end terms are scaled so that the largest of all four is 1. In the exponential form the end
  /// terms have been moved into the exponent.
  HermitianPart own_{.weights = {1, 1}};
  TwistedMasses twisted_mass_;
  std::optional<double> flavour_mixing_;
  /// These three have an entry for each parity.
  std::array<std::uint64_t, 2> coefficient_changes_{};
  std::array<DerivedField, 2> inverses_;
  std::array<NarrowClovers, 2> narrow_inverses_;
  NarrowClovers whole_inverses_;
};

constexpr abi::DiagonalTerm operator*(double scale, const abi::DiagonalTerm& term) {
  return {term.clover,         scale * term.factor,        scale * term.diagonal, scale * term.twisted_mass,
          term.twisted_clover, scale * term.flavour_mixing};
}

}  // namespace ql
