// The Wilson operator, with or without a clover term, a twisted mass and weights on its directions, for
// one flavour or for a twisted doublet.
#pragma once

#include <memory>

#include "operators/wilson/wilson_dslash.hpp"
#include "operators/wilson/wilson_type.hpp"

namespace ql {

class WilsonOperator final : public WilsonType, public EvenOddParts, public SsorParts, public MultigridParts {
 public:
  WilsonOperator(const std::shared_ptr<const GaugeField>& gauge, const WilsonParameters& parameters,
                 Compression compression = Compression::where_exact)
      : WilsonType(gauge, parameters),
        dslash_(std::make_shared<WilsonDslash>(gauge, compression, parameters.flavours())) {
    lattice().require_sound(parameters.flavour_mixing ? KernelFamily::doublet : KernelFamily::wilson);
  }
  WilsonOperator(std::shared_ptr<WilsonDslash> dslash, CloverTerm clover)
      : WilsonType(std::move(clover)), dslash_(std::move(dslash)) {}

  std::unique_ptr<DiracOperator> sibling() const override {
    return std::make_unique<WilsonOperator>(dslash_, clover_term().sibling());
  }
  Precision fastest_precision(const FieldShape& shape) const override;
  int fastest_batch(const FieldShape& shape) const override;
  Cost cost(Kernel kernel, const FieldShape& shape) const override;
  Sums full(FieldSpan out, FieldView in, Dagger dagger, const Fused& blas) override;
  EvenOddParts* even_odd_parts() override { return this; }
  SsorParts* ssor_parts() override { return this; }
  MultigridParts* multigrid_parts() override;
  ColourRotation* enter_fastest_gauge() override { return dslash_->enter_temporal_gauge(); }
  void leave_fastest_gauge() override { dslash_->leave_temporal_gauge(); }
  Identity identity() const override;
  std::optional<MassShift> shift_since(const Identity& earlier) const override;
  void add_force(QuarkForce& force, double weight, FieldView y, FieldView x) override;

  void prepare(const FieldShape& shape, SchurForm form) override;
  Sums schur(FieldSpan out, FieldView in, SchurForm form, Dagger dagger, const Fused& blas) override;
  void hop(FieldSpan out, FieldView in, Dagger dagger) override;
  void diagonal_term(FieldSpan out, FieldView in, Dagger dagger) override {
    apply(out, term_on(in, dagger), in);
  }
  void diagonal_inverse(FieldSpan out, FieldView in, Dagger dagger) override;
  void eliminate(FieldSpan out, FieldView b, Dagger dagger) override;
  void back_substitute(FieldSpan x, Sites known, FieldView b, Dagger dagger) override;

  Prospect ssor_prospect() override;
  Sums ssor(FieldSpan out, FieldView in, Dagger dagger, const Fused& blas) override;
  void to_ssor_source(FieldSpan b, Dagger dagger) override;
  void from_ssor_unknown(FieldSpan y, Dagger dagger) override;

  void relax(FieldSpan x, FieldView b, Dagger dagger) override;
  void relax_in_blocks(FieldSpan x, FieldView b, Dagger dagger, const SapSettings& sap) override;
  void with_galerkin_kernel(FieldView basis, FunctionRef<void(GalerkinKernel)> work) override;
  double kappa() const override;
  TwistedMasses twisted_masses() const override { return parameters().twisted_mass; }
  void set_twisted_masses(TwistedMasses masses) override;

 private:
  /// Solves with 1 - w L in a forward sweep, and with 1 - w U in a backward one.
  Sums substitute(const Substitution& fields, Dagger dagger, const Fused& blas = {});
  /// The shared Dslash, with this operator's boundary and weights.
  WilsonDslash& dslash();
  TemporalGauge* gauge_in(Precision precision) override { return dslash_->gauge_in(precision); }

  std::shared_ptr<WilsonDslash> dslash_;
};

}  // namespace ql
