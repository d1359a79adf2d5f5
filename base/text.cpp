#include "base/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>

namespace ql {
namespace {

template <class Number, class... Base>
std::optional<Number> parse_whole(std::string_view text, Base... base) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value, base...);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lowered(std::string_view text) {
  std::string result(text);
  for (char& c : result)
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  return result;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (true) {
    const auto end = text.find_first_of(separators);
    pieces.push_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::optional<double> parse_real(std::string_view text) {
  std::string spelling = lowered(text);
  std::ranges::replace(spelling, 'd', 'e');
  const std::size_t bar = spelling.find('/');
  auto value = parse_whole<double>(std::string_view(spelling).substr(0, bar));
  if (value && bar != std::string::npos) {
    const double below = parse_whole<double>(std::string_view(spelling).substr(bar + 1)).value_or(0);
    value = std::isnormal(below) ? std::optional(*value / below) : std::nullopt;
  }
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text, int base) {
  return parse_whole<std::int64_t>(text, base);
}

std::string as_utf8(std::string_view text) {
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, decltype(&iconv_close)> decoder(
      iconv_open("WCHAR_T", "UTF-8"), iconv_close);
  std::string given(text);
  std::string result;
  for (char* next = given.data(); next != given.data() + given.size();) {
    char* const first = next;
    std::size_t left = given.data() + given.size() - next;
    wchar_t decoded = 0;
    char* out = reinterpret_cast<char*>(&decoded);
    std::size_t room = sizeof decoded;
    iconv(decoder.get(), &next, &left, &out, &room);
    if (room == 0 && decoded <= 0x10ffff) {
      result.append(first, next);
    } else {
      const auto byte = static_cast<unsigned char>(*first);
      result += {static_cast<char>(0xc0 | byte >> 6), static_cast<char>(0x80 | (byte & 0x3f))};
      next = first + 1;
    }
  }
  return result;
}

std::string printable(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string result(text.substr(0, longest));
  std::ranges::replace_if(result, is_control, '?');
  return text.size() > longest ? result + "..." : result;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  // Some editors put a byte-order mark at the start of a UTF-8 file.
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string_view> lines;
  for (const std::string_view line : split(text, "\n"))
    for (const std::string_view piece : split(line, "\r")) lines.push_back(piece);
  return lines;
}

}  // namespace ql
