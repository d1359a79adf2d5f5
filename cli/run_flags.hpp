// The flags of quarkline generate, and the settings that follow from them.
#pragma once

#include "cli/command.hpp"
#include "hmc/run.hpp"

namespace ql::cli {

extern const OptionTable run_flags, trajectory_flags, sea_flags, transformation_flags, measurement_flags;

FlowSettings flow_settings(const Options& measurement);

/// Refuses flags that contradict one another, or that would do nothing.
RunSettings run_settings(const Invocation& invocation);

}  // namespace ql::cli
