#pragma once

#include <functional>

#include "fieldmark/data/csv.hpp"
#include "fieldmark/data/table.hpp"
#include "fieldmark/data/text.hpp"

namespace fieldmark {

/// Reads as `read_table` does, but a row at a time, for a table whose cells would not fit in memory as text.
class TableReader {
 public:
  TableReader(const Path& file, const std::vector<std::string>& header_names);
  /// Over a table in memory, which must outlive it. Messages call it `name`, and its lines count from 0.
  TableReader(Path name, const Table* held) : file_(std::move(name)), held_(held), columns_(held->columns) {}

  /// Whether the row is one that the header repeats as, where files were joined end to end.
  [[nodiscard]] bool repeats_header(const Record& row) const {
    return held_ == nullptr && row.cells == columns_;
  }

  [[nodiscard]] const Path& file() const { return file_; }

  /// The table without its rows.
  [[nodiscard]] Table head() const {
    return {.columns = columns_, .guessed_encoding = text_.guessed_encoding};
  }

  /// Takes the header for the first row, and calls the columns "column 1" and so on.
  void do_without_header();

  /// Each row has a cell for each column.
  void for_each_row(const std::function<void(Record&)>& take) const;

  [[nodiscard]] Table table() const;

 private:
  Path file_;
  const Table* held_ = nullptr;
  Text text_;
  char separator_ = ',';
  std::size_t rows_above_ = 0;  ///< The header and any titles.
  std::vector<std::string> columns_;
};

}  // namespace fieldmark
