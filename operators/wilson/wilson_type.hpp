// What the Wilson and Brillouin operators share: their parameters, their spinors and their diagonal term.
#pragma once

#include <memory>

#include "lattice/geometry/phases.hpp"
#include "operators/dirac_operator.hpp"
#include "operators/wilson/clover_term.hpp"
#include "operators/wilson/direction_weights.hpp"

namespace ql {

/// M = diagonal + i twisted_mass gamma5 - hopping (C + H). `csw` weights the planes of the clover term C, and
/// `weights` the directions of the hopping term H.
struct WilsonParameters {
  double diagonal, hopping;
  PlaneWeights csw;
  BoundaryPhases boundary;
  TwistedMasses twisted_mass{};
  DirectionWeights weights = anisotropy(1);
  /// The part of `diagonal`, in units of `hopping`, that the isotropic Wilson operator of this mass lacks.
  double diagonal_shift = 0;
  /// On the first and on the last inner slice, the diagonal gains 2 hopping (cf - 1) and 2 hopping (cf_end -
  /// 1).
  double cf = 1, cf_end = 1;
  CloverForm clover_form = CloverForm::linear;
  /// If this is given, the quarks are a doublet. M then has the term flavour_mixing tau1, and its twisted mass
  /// has a factor tau3.
  std::optional<double> flavour_mixing{};

  int flavours() const { return flavour_mixing ? 2 : 1; }

  static WilsonParameters from_kappa(double kappa, double csw, const BoundaryPhases& boundary) {
    return {1, kappa, {csw, csw}, boundary};
  }
};

/// The base of both operators. A derived class supplies the hopping term H.
class WilsonType : public DiracOperator, public DiagonalParts {
 public:
  const WilsonParameters& parameters() const { return parameters_; }
  /// This recomputes only what depends on a parameter that has changed.
  void set_parameters(const WilsonParameters& parameters);
  /// Takes separate links for the clover term, which otherwise uses those of H.
  void set_role_links(const std::shared_ptr<const GaugeField>& gauge) final;

  Lattice& lattice() const final { return lattice_; }
  FieldShape shape(Precision precision, Sites sites, int sources) const final {
    return {.precision = precision,
            .sites = sites,
            .components = abi::spinor_size,
            .sources = sources,
            .ls = parameters_.flavours()};
  }
  /// A twisted mass moves the spectrum off the real axis, where BiCGStab is slow or fails.
  Method default_method() const final {
    return parameters_.twisted_mass.is_zero() && !parameters_.flavour_mixing ? Method::bicgstab : Method::cg;
  }

  DiagonalParts* diagonal_parts() final { return this; }
  Coefficients coefficients() const final;
  void apply_piece(FieldSpan out, Piece piece, FieldView in, Dagger dagger) final;
  double log_det(Sites parity) final { return clover_.log_det(parity); }
  void add_log_det_force(QuarkForce& force, double weight, Sites parity) final {
    clover_.add_log_det_force(force, weight, parity);
  }

 protected:
  WilsonType(const std::shared_ptr<const GaugeField>& gauge, const WilsonParameters& parameters);
  explicit WilsonType(CloverTerm clover) : lattice_(clover.gauge().lattice()), clover_(std::move(clover)) {}

  static constexpr abi::DiagonalTerm one{nullptr, 0, 1, 0, nullptr, 0};
  static void apply(FieldSpan out, const abi::DiagonalTerm& term, FieldView in);

  /// Null unless fields of this precision are now in temporal gauge.
  virtual TemporalGauge* gauge_in(Precision /*precision*/) { return nullptr; }
  abi::DiagonalTerm term_on(FieldView field, Dagger dagger) {
    return clover_.term(field.shape().precision, field.shape().sites, dagger,
                        gauge_in(field.shape().precision));
  }
  abi::DiagonalTerm inverse_on(FieldView field, Dagger dagger) {
    return clover_.inverse(field.shape().precision, field.shape().sites, dagger,
                           gauge_in(field.shape().precision));
  }
  const CloverTerm& clover_term() const { return clover_; }
  CloverTerm& clover_term() { return clover_; }
  /// The cost of one application of the clover term, which is zero if there is none.
  Cost clover_cost(const FieldShape& shape) const;

 private:
  Lattice& lattice_;
  WilsonParameters parameters_{};
  CloverTerm clover_;
};

}  // namespace ql
