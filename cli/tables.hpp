// JSON as text for a reader.
#pragma once

#include "cli/command.hpp"

namespace ql::cli {

/// Each member on a line, with its value beside it.
void print_pairs(const Json& object);

/// A list of objects with the same keys, as aligned columns. Numbers get this many significant digits.
void print_table(const Json& rows, int digits);
/// The same for programs, with every digit.
void print_csv(const Json& rows);

}  // namespace ql::cli
