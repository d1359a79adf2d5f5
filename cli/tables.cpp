#include "cli/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace ql::cli {
namespace {

std::string label_of(std::string key) {
  std::ranges::replace(key, '_', ' ');
  return key;
}

}  // namespace

std::string text_of(const Json& value, int digits) {
  if (value.is_null() || (value.is_number() && std::isnan(value.get<double>()))) return "-";
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{:.{}g}", value.get<double>(), digits);
  if (!value.is_array()) return value.dump();
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(text_of(item, digits));
  return fmt::format("{}", fmt::join(items, " "));
}

void print_pairs(const Json& object) {
  constexpr int digits = 12;
  std::size_t width = 0;
  for (const auto& member : object.items()) width = std::max(width, member.key().size());
  for (const auto& member : object.items())
    fmt::print("{:{}}  {}\n", label_of(member.key()), width, text_of(member.value(), digits));
}

void print_table(const Json& rows, int digits) {
  std::vector<std::vector<std::string>> lines(1);
  for (const auto& member : rows.front().items()) lines[0].push_back(label_of(member.key()));
  for (const Json& row : rows) {
    lines.emplace_back();
    for (const Json& value : row) lines.back().push_back(text_of(value, digits));
  }
  std::vector<std::size_t> widths(lines[0].size());
  for (const auto& line : lines)
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size());
  for (const auto& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) fmt::print("{:>{}}", line[i], widths[i] + (i > 0 ? 2 : 0));
    fmt::print("\n");
  }
}

void print_csv(const Json& rows) {
  std::vector<std::string> fields;
  const auto end_line = [&] { fmt::print("{}\n", fmt::join(std::exchange(fields, {}), ",")); };
  for (const auto& member : rows.front().items()) fields.push_back(member.key());
  end_line();
  // JSON's quoting is valid CSV here, because no text in a row comes from a user or contains a quote.
  for (const Json& row : rows) {
    for (const Json& value : row) fields.push_back(value.is_null() ? "" : value.dump());
    end_line();
  }
}

}  // namespace ql::cli
