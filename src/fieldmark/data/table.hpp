#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fieldmark/base/files.hpp"

namespace fieldmark {

/// A spreadsheet of UTF-8 text. Every row has a cell for each column.
struct Table {
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
  /// For messages: the line of the file on which each row began. Empty in a table that was not read.
  std::vector<int> lines;

  /// The column with exactly this name.
  [[nodiscard]] std::optional<int> find(std::string_view name) const;
};

/// Reads a CSV file as people save it. Lines above the header, which is the first to hold one of
/// `header_names` in any letter case, are passed over. With no `header_names` the first line is the header.
Table read_table(const Path& file, const std::vector<std::string>& header_names = {});

/// CSV text that opens in a spreadsheet with no cell run as a formula, and that `read_table` reads back the
/// same.
std::string to_csv(const Table& table);

}  // namespace fieldmark
