#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace fieldmark {

/// One row of a CSV file, less any empty cells at its end.
struct Record {
  std::vector<std::string> cells;
  int line = 0;  ///< Where it begins, from 1.
};

/// Hands `take` each row of `text` that is not empty, until it gives false. Gives the line where a quotation
/// opens that does not close properly, and the rows end; else 0.
int scan_csv(std::string_view text, char separator, const std::function<bool(Record&)>& take);

/// The first `limit` of those rows.
std::vector<Record> first_records(std::string_view text, char separator, std::size_t limit);

}  // namespace fieldmark
