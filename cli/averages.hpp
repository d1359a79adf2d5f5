// The averages of a run's history, as generate and measure show them.
#pragma once

#include "cli/command.hpp"
#include "measure/statistics.hpp"

namespace ql::cli {

/// The number of updates at the start of a run that the averages leave out, unless the user says otherwise.
inline int usually_discarded(const History& history) { return history.size() / 10; }

/// An object with the members `mean`, `error`, `tau` and `tau_error`.
Json estimate_entries(const Estimate& found);

/// Returns an object with the members `updates`, `discarded`, `reweighted` and `averages`. The last holds the
/// average of each quantity by name, and is empty if no update is left.
Json averages_of(const History& history, int discarded);
/// Prints such an object of averages by name, with a row for each.
void print_estimates(const Json& averages);
void print_averages(const Json& result);

}  // namespace ql::cli
