#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace fieldmark {

/// One row of a CSV file, less any empty cells at its end.
struct Record {
  std::vector<std::string> cells;
  int line = 0;  ///< Where it begins, from 1.
};

struct Records {
  std::vector<Record> rows;
  int broken_line = 0;  ///< Where a quotation opens that does not close properly, and `rows` end; else 0.
};

/// The first `limit` rows of `text` that are not empty.
Records parse_csv(std::string_view text, char separator, std::size_t limit);

}  // namespace fieldmark
