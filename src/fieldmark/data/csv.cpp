#include "fieldmark/data/csv.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace fieldmark {
namespace {

/// RFC 4180, with any line ending and without the blanks around cells. A stray quote, as in 12" pizza, is
/// text. Once a row has run past its first line it is an error, or one unclosed quote would swallow the rows
/// below it.
class CsvScanner {
 public:
  CsvScanner(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  int scan(const std::function<bool(Record&)>& take) && {
    while (!rest_.empty()) {
      Record row{.line = line_};
      if (!read_cells(row)) return row.line;
      while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
      if (!row.cells.empty() && !take(row)) break;
      skip('\r');
      skip('\n');
      ++line_;
    }
    return 0;
  }

 private:
  bool read_cells(Record& row) {
    do {
      take_blanks();
      std::optional<std::string> cell = skip('"') ? quoted_cell(row.line) : plain_cell(row.line);
      if (!cell) return false;
      row.cells.push_back(std::move(*cell));
    } while (skip(separator_));
    return true;
  }

  std::optional<std::string> plain_cell(int first_line) {
    std::string_view cell = take_until([this](char letter) { return ends_cell(letter); });
    if (line_ != first_line && cell.find('"') != std::string_view::npos) return std::nullopt;
    while (!cell.empty() && is_blank(cell.back())) cell.remove_suffix(1);
    return std::string(cell);
  }

  std::optional<std::string> quoted_cell(int first_line) {
    std::string cell;
    while (true) {
      const std::string_view piece = take_until([](char letter) { return letter == '"'; });
      if (!skip('"')) return std::nullopt;
      count_lines(piece);
      cell += piece;
      if (skip('"')) {
        cell += '"';
        continue;
      }
      const std::string_view blanks = take_blanks();
      if (rest_.empty() || ends_cell(rest_.front())) return cell;
      if (line_ != first_line) return std::nullopt;
      cell.append(1, '"').append(blanks);
    }
  }

  void count_lines(std::string_view text) {
    char previous = 0;
    for (const char letter : text) {
      if (letter == '\r' || (letter == '\n' && previous != '\r')) ++line_;
      previous = letter;
    }
  }

  [[nodiscard]] bool ends_cell(char letter) const {
    return letter == separator_ || letter == '\n' || letter == '\r';
  }

  [[nodiscard]] bool is_blank(char letter) const {
    return letter != separator_ && (letter == ' ' || letter == '\t');
  }

  bool skip(char letter) {
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  template <typename Test>
  std::string_view take_until(Test stops) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if(rest_, stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_blanks() {
    return take_until([this](char letter) { return !is_blank(letter); });
  }

  std::string_view rest_;
  char separator_;
  int line_ = 1;
};

}  // namespace

int scan_csv(std::string_view text, char separator, const std::function<bool(Record&)>& take) {
  return CsvScanner(text, separator).scan(take);
}

std::vector<Record> first_records(std::string_view text, char separator, std::size_t limit) {
  std::vector<Record> rows;
  scan_csv(text, separator, [&](Record& row) {
    rows.push_back(std::move(row));
    return rows.size() < limit;
  });
  return rows;
}

}  // namespace fieldmark
