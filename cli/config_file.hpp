// A command's flags in a file: key=value words, on any lines, and comments after #.
#pragma once

#include "cli/command.hpp"

namespace ql::cli {

/// Adds those that the command line has not given. Collective.
void read_config(Invocation& invocation, const Command& command, const std::string& path);

}  // namespace ql::cli
