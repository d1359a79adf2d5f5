// Prints JSON results as text.
#pragma once

#include "cli/command.hpp"

namespace ql::cli {

/// A number gets this many significant digits. Null and NaN become a dash.
std::string text_of(const Json& value, int digits);

/// Prints each member on a line, with its value beside it.
void print_pairs(const Json& object);

/// Prints a list of objects with the same keys as aligned columns. Numbers get `digits` significant digits.
void print_table(const Json& rows, int digits);
/// Prints such a list as comma-separated values for other programs, with every digit.
void print_csv(const Json& rows);

}  // namespace ql::cli
