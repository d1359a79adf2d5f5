// The numbers that a run has logged, one row for each update.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "comm/parallel_file.hpp"

namespace ql {

/// One row, as pairs of a column's name and its value.
using Record = std::vector<std::pair<std::string, double>>;

class History {
 public:
  /// Parses a log, which may have been saved by a spreadsheet. A last line that was cut short is left out.
  static History from_csv(std::string_view text);
  /// Returns nothing if the file is not a log.
  static std::optional<History> from_file(ParallelFile& file);
  /// Whether a file that begins with this text is a log.
  static bool begins(std::string_view start);

  int size() const { return columns_.empty() ? 0 : static_cast<int>(columns_[0].size()); }
  const std::vector<std::string>& names() const { return names_; }
  /// Returns an empty column if there is none of that name.
  const std::vector<double>& column(std::string_view name) const;

  /// The first record defines the columns. A later record must have all of them, and its other entries are
  /// dropped.
  void append(const Record& record);

  /// The whole history as CSV, with numbers at full precision. The text is empty if there are no rows.
  std::string csv() const;
  std::string csv_line(int row) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::vector<double>> columns_;
};

}  // namespace ql
