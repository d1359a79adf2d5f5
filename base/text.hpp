// Helpers for reading text that people have typed. Nothing here depends on the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ql {

constexpr std::string_view blanks = " \t\r\n";

constexpr bool is_control(unsigned char c) { return c < ' ' || c == 0x7f; }

std::string_view trimmed(std::string_view text);

/// Returns the text with its ASCII letters in lower case.
std::string lowered(std::string_view text);

/// Splits the text at each character that is in `separators`, and trims the pieces. Empty pieces are kept.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Splits a file's text into trimmed lines. A line may end in LF, CR LF or CR.
std::vector<std::string_view> lines_of(std::string_view text);

/// Parses the whole text as a finite number. Fortran's 1d-10 is accepted, and so is a fraction such as 9/8.
std::optional<double> parse_real(std::string_view text);

/// Parses the whole text as an integer.
std::optional<std::int64_t> parse_integer(std::string_view text, int base = 10);

/// Converts the text to valid UTF-8. Each byte that is not part of valid UTF-8 is taken to be Latin-1.
std::string as_utf8(std::string_view text);

/// Makes text from a user or a file fit for a one-line message, by shortening it and replacing control
/// characters.
std::string printable(std::string_view text);

}  // namespace ql
