// Reading text that people typed. Nothing here depends on the locale.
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

/// Some editors put one at the start of a UTF-8 file.
constexpr std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// With ASCII letters in lower case.
std::string lowered(std::string_view text);

/// The trimmed pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// The trimmed lines of a file, with any of the three line ends.
std::vector<std::string_view> lines_of(std::string_view text);

/// The whole text as a finite number. Fortran's 1d-10 is one, and so is a fraction such as 9/8.
std::optional<double> parse_real(std::string_view text);

/// The whole text as an integer.
std::optional<std::int64_t> parse_integer(std::string_view text, int base = 10);

/// The text with each byte that is not part of valid UTF-8 taken as Latin-1, and converted.
std::string as_utf8(std::string_view text);

/// Foreign text made fit for a one-line message: shortened, and without control characters.
std::string printable(std::string_view text);

}  // namespace ql
