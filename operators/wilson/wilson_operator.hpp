// The Wilson operator, with or without a clover term, a twisted mass and anisotropy.
#pragma once

#include <memory>

#include "lattice/field/workspace.hpp"
#include "operators/wilson/wilson_hops.hpp"
#include "operators/wilson/wilson_type.hpp"

namespace ql {

class WilsonOperator final : public WilsonType, public EvenOddParts {
 public:
  WilsonOperator(const std::shared_ptr<const GaugeField>& gauge, const WilsonParameters& parameters,
                 Compression compression = Compression::where_exact)
      : WilsonType(gauge, parameters), hops_(gauge, compression), workspace_(gauge->lattice()) {
    lattice().require_sound(KernelFamily::wilson);
  }

  Precision fastest_precision(const FieldShape& shape) const override;
  int fastest_batch(const FieldShape& shape) const override;
  Cost cost(Kernel kernel, const FieldShape& shape) const override;
  Sums full(FieldSpan out, FieldView in, Dagger dagger, const Fused& algebra) override;
  bool has_even_odd() const override { return true; }
  EvenOddParts& even_odd() override { return *this; }
  Identity identity() const override;
  void add_force(QuarkForce& force, double weight, FieldView y, FieldView x) override;

  void prepare(const FieldShape& shape, SchurForm form) override;
  Sums schur(FieldSpan out, FieldView in, SchurForm form, Dagger dagger, const Fused& algebra) override;
  void hop(FieldSpan out, FieldView in, Dagger dagger) override;
  void site_term(FieldSpan out, FieldView in, Dagger dagger) override { apply_site_term(out, in, dagger); }
  void site_inverse(FieldSpan out, FieldView in, Dagger dagger) override;
  void eliminate(FieldSpan out, FieldView b, Dagger dagger) override;
  void back_substitute(FieldSpan x, Sites known, FieldView b, Dagger dagger) override;

 private:
  /// With the present parameters.
  WilsonHops& hops();

  WilsonHops hops_;
  Workspace workspace_;
};

}  // namespace ql
