// What the Wilson and Brillouin operators share: their parameters, their spinors and their site term.
#pragma once

#include <memory>

#include "lattice/geometry/phases.hpp"
#include "operators/dirac_operator.hpp"
#include "operators/wilson/clover_term.hpp"

namespace ql {

/// M = diagonal + i twist gamma5 - hopping (C + H), with weights on the planes of C and the spatial legs of H.
struct WilsonParameters {
  double diagonal, hopping;
  PlaneWeights csw;
  BoundaryPhases boundary;
  double twist = 0, spatial_weight = 1;

  static WilsonParameters from_kappa(double kappa, double csw, const BoundaryPhases& boundary) {
    return {1, kappa, {csw, csw}, boundary};
  }
};

/// A derived class supplies H.
class WilsonType : public DiracOperator {
 public:
  const WilsonParameters& parameters() const { return parameters_; }
  /// Keeps all that does not depend on what has changed.
  void set_parameters(const WilsonParameters& parameters);
  void set_clover_links(const std::shared_ptr<const GaugeField>& gauge);

  Lattice& lattice() const final { return lattice_; }
  FieldShape shape(Precision precision, Sites sites, int sources) const final {
    return {.precision = precision, .sites = sites, .components = abi::spinor_size, .sources = sources};
  }
  /// A twist moves the spectrum off the real axis, where BiCGStab is slow or fails.
  Method default_method() const final { return parameters_.twist == 0 ? Method::bicgstab : Method::cg; }

  /// M without H. It may work in place.
  void apply_site_term(FieldSpan out, FieldView in, Dagger dagger) { apply(out, term_on(in, dagger), in); }
  CloverTerm& clover_term() { return clover_; }

 protected:
  WilsonType(const std::shared_ptr<const GaugeField>& gauge, const WilsonParameters& parameters);

  static constexpr abi::SiteTerm one{nullptr, 0, 1, 0, nullptr};
  static void apply(FieldSpan out, const abi::SiteTerm& term, FieldView in);

  abi::SiteTerm term_on(FieldView field, Dagger dagger) {
    return clover_.term(field.shape().precision, field.shape().sites, dagger);
  }
  abi::SiteTerm inverse_on(FieldView field, Dagger dagger) {
    return clover_.inverse(field.shape().precision, field.shape().sites, dagger);
  }
  const GaugeField& clover_links() const { return clover_.gauge(); }
  /// Of one application of the clover term, if there is one.
  Cost clover_cost(const FieldShape& shape) const;

 private:
  Lattice& lattice_;
  WilsonParameters parameters_{};
  CloverTerm clover_;
};

}  // namespace ql
