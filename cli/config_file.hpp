// Reads a command's flags from a file. The file holds key=value words on any number of lines, and comments
// after #.
#pragma once

#include "cli/command.hpp"

namespace ql::cli {

/// Adds the file's flags to the invocation, except those that the command line has already given. Collective.
void read_config(Invocation& invocation, const Command& command, const std::string& path);

}  // namespace ql::cli
