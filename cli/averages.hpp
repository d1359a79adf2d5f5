// The averages of a run's history, as generate and measure show them.
#pragma once

#include "cli/command.hpp"
#include "measure/history.hpp"

namespace ql::cli {

/// The number of updates at the start of a run that the averages leave out, unless the user says otherwise.
inline int usually_discarded(const History& history) { return history.size() / 10; }

/// Returns an object with the members `updates`, `discarded`, `reweighted` and `averages`. The last holds the
/// average of each quantity by name, and is empty if no update is left.
Json averages_of(const History& history, int discarded);
void print_averages(const Json& result);

}  // namespace ql::cli
