#include "measure/history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "io/formats.hpp"

namespace ql {
namespace {

std::vector<std::string_view> cells_of(std::string_view line) {
  std::vector<std::string_view> cells = split(line, ",;\t");
  // Spreadsheets pad their rows.
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  for (std::string_view& cell : cells)
    if (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"')) cell = cell.substr(1, cell.size() - 2);
  return cells;
}

/// Whether the last cell of a file was cut short. A missing final newline does not prove that, since editors
/// omit it too. A number counts as cut only if it has clearly fewer digits than any above it, or seems to have
/// lost its exponent.
bool looks_cut(std::string_view cell, const std::vector<double>& above, std::size_t shortest_above) {
  const std::optional<double> number = parse_real(cell);
  if (!number) return true;
  if (above.size() < 2) return false;
  const double largest = std::abs(std::ranges::max(above, {}, [](double x) { return std::abs(x); }));
  return cell.size() + 1 < shortest_above || (largest > 0 && std::abs(*number) > 100 * largest);
}

}  // namespace

bool History::begins(std::string_view start) {
  const std::vector<std::string_view> names = cells_of(lines_of(start)[0]);
  return !names.empty() && lowered(names[0]) == "update";
}

std::optional<History> History::from_file(ParallelFile& file) {
  if (!begins(io::read_bytes(file, 0, 64))) return std::nullopt;
  return from_csv(io::read_bytes(file, 0, file.size()));
}

History History::from_csv(std::string_view text) {
  const std::vector<std::string_view> lines = lines_of(text);
  History history;
  if (lines[0].empty()) return history;
  for (const std::string_view name : cells_of(lines[0])) history.names_.push_back(printable(lowered(name)));
  history.columns_.resize(history.names_.size());
  std::size_t shortest_last_cell = text.size();
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const std::vector<std::string_view> cells = cells_of(lines[line]);
    if (cells.empty()) continue;
    if (line + 1 == lines.size() && (cells.size() < history.names_.size() ||
                                     (cells.size() == history.names_.size() &&
                                      looks_cut(cells.back(), history.columns_.back(), shortest_last_cell))))
      break;
    shortest_last_cell = std::min(shortest_last_cell, cells.back().size());
    if (cells.size() != history.names_.size())
      io::reject("line {} has {} values, but the first names {}", line + 1, cells.size(),
                 history.names_.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::optional<double> number = parse_real(cells[i]);
      if (!number)
        io::reject("line {} has '{}' for {}, which is not a number", line + 1, printable(cells[i]),
                   history.names_[i]);
      history.columns_[i].push_back(*number);
    }
  }
  return history;
}

const std::vector<double>& History::column(std::string_view name) const {
  static const std::vector<double> none;
  const auto found = std::ranges::find(names_, name);
  return found == names_.end() ? none : columns_[found - names_.begin()];
}

void History::append(const Record& record) {
  if (names_.empty())
    for (const auto& entry : record) names_.push_back(entry.first);
  columns_.resize(names_.size());
  for (std::size_t i = 0; i < names_.size(); ++i) {
    const auto found = std::ranges::find(record, names_[i], &Record::value_type::first);
    ensure(found != record.end(), "every update fills every column");
    columns_[i].push_back(found->second);
  }
}

std::string History::csv_line(int row) const {
  std::string line;
  for (const std::vector<double>& numbers : columns_) line += fmt::format("{},", numbers[row]);
  line.back() = '\n';
  return line;
}

std::string History::csv() const {
  std::string text = size() > 0 ? fmt::format("{}\n", fmt::join(names_, ",")) : "";
  for (int row = 0; row < size(); ++row) text += csv_line(row);
  return text;
}

}  // namespace ql
