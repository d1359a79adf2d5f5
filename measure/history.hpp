// The numbers that a run has logged, one row for each update.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "comm/parallel_file.hpp"

namespace ql {

/// One row, by the names of its columns.
using Record = std::vector<std::pair<std::string, double>>;

class History {
 public:
  /// Also as a spreadsheet saves it. A last line that was cut short is left out.
  static History from_csv(std::string_view text);
  /// Nothing if the file is not a log.
  static std::optional<History> from_file(ParallelFile& file);
  /// Whether a file that begins so is one.
  static bool begins(std::string_view start);

  int size() const { return columns_.empty() ? 0 : static_cast<int>(columns_[0].size()); }
  const std::vector<std::string>& names() const { return names_; }
  /// Empty if there is none of that name.
  const std::vector<double>& column(std::string_view name) const;

  /// The first record gives the columns. A later one has them all, and any others are dropped.
  void append(const Record& record);

  /// With every digit. Empty if there is no row.
  std::string csv() const;
  std::string csv_line(int row) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::vector<double>> columns_;
};

}  // namespace ql
