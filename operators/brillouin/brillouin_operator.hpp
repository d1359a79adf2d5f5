// The Brillouin operator: an isotropic derivative and the Brillouin Laplacian on the 3^4 hypercube, with or
// without a clover term and a twisted mass.
#pragma once

#include <memory>

#include "operators/brillouin/brillouin_links.hpp"
#include "operators/neighbourhoods.hpp"
#include "operators/wilson/wilson_type.hpp"

namespace ql {

/// H psi(x) is the sum over the 80 offsets d of
///
///   (2^(4 - n) / 64 - 4^(4 - n) gamma . d / 216) W_d(x) psi(x + d),
///
/// where n is the number of steps in d, and W_d is the average link along d.
class BrillouinOperator final : public WilsonType {
 public:
  /// The diagonal at mass 0 with the hopping parameter 1/2. Wilson's operator has 4 here.
  static constexpr double massless_diagonal = 15.0 / 8;

  BrillouinOperator(const std::shared_ptr<const GaugeField>& gauge, const WilsonParameters& parameters)
      : WilsonType(gauge, parameters), links_(gauge) {
    lattice().require_sound(KernelFamily::brillouin);
  }

  Precision fastest_precision(const FieldShape& /*shape*/) const override { return Precision::f32; }
  int fastest_batch(const FieldShape& /*shape*/) const override { return 12; }
  Cost cost(Kernel kernel, const FieldShape& shape) const override;
  Sums full(FieldSpan out, FieldView in, Dagger dagger, const Fused& blas) override;

 private:
  BrillouinLinks links_;
  /// Spinors and links need separate lane permutations, because links are periodic whatever the boundary
  /// condition of the spinors.
  Neighbourhoods of_spinors_, of_links_;
};

}  // namespace ql
