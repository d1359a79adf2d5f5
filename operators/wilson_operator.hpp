// The Wilson operator, with or without a clover term.
#pragma once

#include <memory>

#include "lattice/workspace.hpp"
#include "operators/clover_term.hpp"
#include "operators/dirac_operator.hpp"
#include "operators/wilson_hops.hpp"

namespace ql {

/// M = diagonal - hopping (csw C + H)
struct WilsonParameters {
  double diagonal, hopping, csw;
  BoundaryPhases boundary;

  static WilsonParameters from_mass(double mass, double csw, const BoundaryPhases& boundary) {
    return {4 + mass, 0.5, csw, boundary};
  }
  static WilsonParameters from_kappa(double kappa, double csw, const BoundaryPhases& boundary) {
    return {1, kappa, csw, boundary};
  }
};

class WilsonOperator final : public DiracOperator {
 public:
  WilsonOperator(const std::shared_ptr<const GaugeField>& gauge, const WilsonParameters& parameters,
                 Compression compression = Compression::where_exact);

  /// Keeps all that does not depend on what has changed.
  void set_parameters(const WilsonParameters& parameters);
  void set_clover_links(const std::shared_ptr<const GaugeField>& gauge);

  Lattice& lattice() const override { return lattice_; }
  FieldShape shape(Precision precision, Sites sites, int sources) const override {
    return {.precision = precision, .sites = sites, .components = abi::spinor_size, .sources = sources};
  }
  Method default_method() const override { return Method::bicgstab; }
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
  abi::SiteTerm term_on(FieldView field) { return clover_.term(field.shape().precision, field.shape().sites); }
  abi::SiteTerm inverse_on(FieldView field) {
    return clover_.inverse(field.shape().precision, field.shape().sites);
  }

  Lattice& lattice_;
  WilsonParameters parameters_;
  WilsonHops hops_;
  CloverTerm clover_;
  Workspace workspace_;
};

}  // namespace ql
