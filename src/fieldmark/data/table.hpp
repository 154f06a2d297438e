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
  /// For a file that was not Unicode, the encoding that it seemed to have; else "".
  std::string guessed_encoding;

  /// The column with exactly this name.
  [[nodiscard]] std::optional<int> find(std::string_view name) const;

  /// The columns with one of these names, whatever their letter case, spaces and underscores.
  [[nodiscard]] std::vector<int> find_like(const std::vector<std::string>& names) const;
};

/// Reads a CSV file as people save it. Empty rows are passed over, and so are lines above the header, which
/// is the first to hold the most of `header_names`, compared as in `find_like`. Where no line holds any, the
/// first is the header.
Table read_table(const Path& file, const std::vector<std::string>& header_names = {});

/// CSV text that opens in a spreadsheet with no cell run as a formula, and that `read_table` reads back the
/// same.
std::string to_csv(const Table& table);

}  // namespace fieldmark
