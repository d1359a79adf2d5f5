// The flags that describe a propagator's source.
#pragma once

#include "cli/command.hpp"
#include "measure/quark_source.hpp"

namespace ql::cli {

/// The flags of `source_flags` take the prefix source_.
extern const OptionTable source_kind_flags, source_flags;

/// Refuses flags that the kind of source would ignore.
SourceSettings source_settings(const Invocation& invocation);

}  // namespace ql::cli
