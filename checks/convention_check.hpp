// Holds a host's own result against ours, and looks for the convention that would explain a difference.
#pragma once

#include <string>

#include "api/handles.hpp"

namespace ql::api {

struct Verdict {
  /// |ours - theirs| / |ours|
  double difference;
  /// Empty if they agree to the rounding of the layout's precision.
  std::string explanation;
};

/// `result` is the host's own `part` of `in`. Both arrays have been checked. Changes nothing in `op`.
/// Collective.
Verdict check_conventions(OperatorState& op, int part, const LayoutState& layout, const void* result,
                          const void* in);

}  // namespace ql::api
