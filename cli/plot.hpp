// Draws a command's result with the script quarkline-plot, which is looked for beside the command and then in
// PATH.
#pragma once

#include "cli/command.hpp"

namespace ql::cli {

/// Fails now, before long work, if the script or Matplotlib is missing, or if the picture's format is unknown.
/// Collective.
void require_drawable(Communicator& comm, const std::string& picture);
/// Collective.
void draw(Communicator& comm, const Json& result, const std::string& picture);

}  // namespace ql::cli
