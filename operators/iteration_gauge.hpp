// The gauge in which a solver's inner iterations run.
#pragma once

#include "operators/dirac_operator.hpp"

namespace ql {

/// For as long as this object lives, the operator acts on fields of 32 and 16 bits in the gauge in which it is
/// fastest. In 64 bits it always has the links as they were given. Several of these objects may live at once.
class IterationGauge {
 public:
  explicit IterationGauge(DiracOperator& dirac) : dirac_(dirac), rotation_(dirac.enter_fastest_gauge()) {}
  IterationGauge(const IterationGauge&) = delete;
  IterationGauge& operator=(const IterationGauge&) = delete;
  ~IterationGauge() { dirac_.leave_fastest_gauge(); }

  /// These take a field from the given gauge to that of its precision, and back. Collective.
  void enter(FieldSpan quarks) const { rotate(quarks, Dagger::no); }
  void leave(FieldSpan quarks) const { rotate(quarks, Dagger::yes); }

  /// The present transformation from the given gauge, or null if there is none. Collective.
  std::unique_ptr<ColourRotation> frozen() const {
    return rotation_ != nullptr ? rotation_->frozen() : nullptr;
  }

 private:
  void rotate(FieldSpan quarks, Dagger dagger) const {
    if (rotation_ != nullptr && quarks.shape().precision != Precision::f64) rotation_->rotate(quarks, dagger);
  }

  DiracOperator& dirac_;
  ColourRotation* rotation_;
};

}  // namespace ql
