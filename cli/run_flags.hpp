// The flags of quarkline generate, and the settings that follow from them.
#pragma once

#include "cli/command.hpp"
#include "hmc/run.hpp"
#include "options/chain_options.hpp"

namespace ql::cli {

extern const OptionTable run_flags;

/// Refuses flags that contradict one another, or that would do nothing.
RunSettings run_settings(const Invocation& invocation);

}  // namespace ql::cli
