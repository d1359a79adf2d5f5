// Compares an application's own result with ours, and looks for the convention that would explain a difference.
#pragma once

#include <string>

#include "lattice/layout/application_spinors.hpp"
#include "operators/configured_operator.hpp"

namespace ql {

/// What the application has said about its spinors.
struct StatedSpinors {
  SpinorLayout layout;
  Gammas gammas;
  Projector projector;
};

struct Verdict {
  /// |ours - theirs| / |ours|
  double difference;
  /// The likely causes of the difference. It is empty if the results agree up to rounding in the layout's
  /// precision.
  std::string explanation;
};

/// `result` is what the application gets when it applies `part` to `in`. The caller must have checked both
/// arrays. Changes nothing in `op`. Collective.
Verdict check_conventions(ConfiguredOperator& op, int part, const StatedSpinors& stated, const void* result,
                          const void* in);

}  // namespace ql
