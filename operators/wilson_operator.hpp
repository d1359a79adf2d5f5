// The Wilson operator, with or without a clover term, a twisted mass and anisotropy.
#pragma once

#include <memory>

#include "lattice/workspace.hpp"
#include "operators/clover_term.hpp"
#include "operators/dirac_operator.hpp"
#include "operators/wilson_hops.hpp"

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

class WilsonOperator final : public DiracOperator {
 public:
  WilsonOperator(const std::shared_ptr<const GaugeField>& gauge, const WilsonParameters& parameters,
                 Compression compression = Compression::where_exact);

  const WilsonParameters& parameters() const { return parameters_; }
  /// Keeps all that does not depend on what has changed.
  void set_parameters(const WilsonParameters& parameters);
  const std::shared_ptr<const GaugeField>& clover_links() const { return clover_.gauge(); }
  void set_clover_links(const std::shared_ptr<const GaugeField>& gauge);

  Lattice& lattice() const override { return lattice_; }
  FieldShape shape(Precision precision, Sites sites, int sources) const override {
    return {.precision = precision, .sites = sites, .components = abi::spinor_size, .sources = sources};
  }
  /// A twist moves the spectrum off the real axis, where BiCGStab is slow or fails.
  Method default_method() const override { return parameters_.twist == 0 ? Method::bicgstab : Method::cg; }
  Precision fastest_precision(const FieldShape& shape) const override;
  Cost cost(Kernel kernel, const FieldShape& shape) const override;

  void prepare(const FieldShape& shape, SchurForm form) override;
  Sums full(FieldSpan out, FieldView in, Dagger dagger, const Fused& algebra) override;
  Sums schur(FieldSpan out, FieldView in, SchurForm form, Dagger dagger, const Fused& algebra) override;
  void hop(FieldSpan out, FieldView in, Dagger dagger) override;
  void site_term(FieldSpan out, FieldView in, Dagger dagger) override;
  void site_inverse(FieldSpan out, FieldView in, Dagger dagger) override;
  void eliminate(FieldSpan out, FieldView b, Dagger dagger) override;
  void back_substitute(FieldSpan x, Sites known, FieldView b, Dagger dagger) override;

 private:
  abi::SiteTerm term_on(FieldView field, Dagger dagger) {
    return clover_.term(field.shape().precision, field.shape().sites, dagger);
  }
  abi::SiteTerm inverse_on(FieldView field, Dagger dagger) {
    return clover_.inverse(field.shape().precision, field.shape().sites, dagger);
  }

  Lattice& lattice_;
  WilsonParameters parameters_;
  WilsonHops hops_;
  CloverTerm clover_;
  Workspace workspace_;
};

}  // namespace ql
