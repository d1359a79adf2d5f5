// The averages of a run's history, as generate and measure show them.
#pragma once

#include "cli/command.hpp"
#include "measure/history.hpp"

namespace ql::cli {

/// The updates at the start that are left out unless a user says otherwise.
inline int usually_discarded(const History& history) { return history.size() / 10; }

/// `updates`, `discarded`, and `averages` by name: none if no update is left.
Json averages_of(const History& history, int discarded);
void print_averages(const Json& result);

}  // namespace ql::cli
