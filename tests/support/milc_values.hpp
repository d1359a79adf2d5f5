// Results that MILC 7.8.1 computed for asqtad and HISQ, on the fields of reference_values.hpp.
#pragma once

#include "tests/support/host.hpp"
#include "tests/support/reference_values.hpp"

namespace ql::test {

constexpr const char* milc_gauge_action = "gauge_action=one-loop-symanzik beta=6 u0=0.86372 hisq_flavours=4";
constexpr double milc_gauge_action_value = 46387.680155478396;

struct MilcCase {
  ReferenceCase result;
  /// Gives this rank's part of the result. The host must be new, and have the options of `result`.
  Array (*compute)(const Host&);
};

/// The operators, their forces, their fat and long links, and the force of the gauge action.
std::vector<MilcCase> milc_cases();

}  // namespace ql::test
