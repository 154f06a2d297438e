#include "fieldmark/data/csv.hpp"

#include <csv.h>

#include <utility>

namespace fieldmark {
namespace {

/// Removes the first line from `text` and gives it, with its ending: LF, CRLF or CR.
std::string_view take_line(std::string_view& text) {
  std::size_t size = text.find_first_of("\r\n");
  if (size != std::string_view::npos) size += text.substr(size).starts_with("\r\n") ? 2 : 1;
  const std::string_view line = text.substr(0, size);
  text.remove_prefix(line.size());
  return line;
}

/// Feeds libcsv a line at a time, since it does not count them.
class Parser {
 public:
  explicit Parser(char separator) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, separator);
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { csv_free(&parser_); }

  int scan(std::string_view text, const std::function<bool(Record&)>& take) && {
    // Rows are handed over here, since an exception must not pass through libcsv.
    const auto hand_over = [&] { return ended_.cells.empty() || take(ended_); };
    for (int number = 1; !text.empty(); ++number) {
      if (!feed(take_line(text), number)) return row_.line;
      if (!hand_over()) return 0;
      ended_ = {};
    }
    if (!finish()) return row_.line;
    hand_over();
    return 0;
  }

 private:
  /// A stray quote, as in 12" pizza, is text. In a cell that spans lines it is an error, or one unclosed
  /// quote would swallow the rows below it.
  bool feed(std::string_view line, int number) {
    const bool continues = row_.line != 0;
    if (!continues) row_.line = number;
    csv_set_opts(&parser_, continues ? CSV_REPALL_NL | CSV_STRICT : CSV_REPALL_NL);
    return csv_parse(&parser_, line.data(), line.size(), end_cell, end_row, this) == line.size();
  }

  bool finish() {
    csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    return csv_fini(&parser_, end_cell, end_row, this) == 0;
  }

  static void end_cell(void* text, std::size_t size, void* self) {
    static_cast<Parser*>(self)->row_.cells.emplace_back(
        std::string_view(static_cast<const char*>(text), size));
  }

  static void end_row(int /*ending*/, void* self) {
    auto& parser = *static_cast<Parser*>(self);
    Record row = std::exchange(parser.row_, {});
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (!row.cells.empty()) parser.ended_ = std::move(row);
  }

  csv_parser parser_{};
  Record row_;
  Record ended_;  ///< By the line just fed.
};

}  // namespace

int scan_csv(std::string_view text, char separator, const std::function<bool(Record&)>& take) {
  return Parser(separator).scan(text, take);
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
