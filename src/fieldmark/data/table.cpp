#include "fieldmark/data/table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <tuple>

#include "fieldmark/base/error.hpp"
#include "fieldmark/data/csv.hpp"
#include "fieldmark/data/table_reader.hpp"
#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t most_rows = 10'000'000;
constexpr std::size_t most_columns = 1'000'000;
constexpr std::size_t most_line_bytes = 16'000'000;
constexpr std::size_t rows_searched_for_header = 50;

/// For text that starts with a sign. The digit keeps out "-inf", which a spreadsheet takes for a formula.
bool is_signed_number(std::string_view text) {
  if (text.find_first_of("0123456789.", 1) != 1) return false;
  double value = 0;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data() + 1, end, value).ptr == end;
}

/// Looks past apostrophes, so that a cell's own can be told from the one that guards it.
bool is_formula(std::string_view cell) {
  cell.remove_prefix(std::min(cell.find_first_not_of("' \t\r\n"), cell.size()));
  if (cell.starts_with('-') || cell.starts_with('+')) return !is_signed_number(cell);
  // Spreadsheets for East Asia take the full-width signs too.
  constexpr auto signs = std::to_array<std::string_view>({"=", "@", "＝", "＠", "＋", "－"});
  return std::ranges::any_of(signs, [&](std::string_view sign) { return cell.starts_with(sign); });
}

void remove_guards(Cells& cells) {
  for (std::string& cell : cells) {
    if (cell.starts_with('\'') && is_formula(cell)) cell.erase(0, 1);
  }
}

std::string csv_cell(std::string_view text) {
  std::string cell = (is_formula(text) ? "'" : "") + valid_utf8(text);
  if (cell.find_first_of(",;|\t\"\r\n") == std::string::npos && !cell.starts_with(' ') &&
      !cell.ends_with(' '))
    return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

void append_row(std::string& text, const Cells& cells) {
  for (std::size_t column = 0; column < cells.size(); ++column)
    text += (column > 0 ? "," : "") + csv_cell(cells[column]);
  text += '\n';
}

std::vector<int> cells_like(const Cells& cells, const Cells& names) {
  Cells keys;
  std::ranges::transform(names, std::back_inserter(keys), name_key);
  std::vector<int> found;
  for (int column = 0; column < std::ssize(cells); ++column) {
    if (std::ranges::count(keys, name_key(cells[column])) > 0) found.push_back(column);
  }
  return found;
}

/// Comes before any cell is kept, so that a file past a limit costs no memory. Lines with nothing in them are
/// free.
void check_limits(std::string_view text, char separator, std::size_t rows_above, const Path& file) {
  std::size_t lines = 0;
  std::size_t length = 0;
  std::size_t separators = 0;
  for (const char letter : text) {
    if (letter == '\n' || letter == '\r') {
      length = separators = 0;
    } else if (++length > most_line_bytes) {
      throw Error("{} has a line of more than {} MB, the limit", file.string(), most_line_bytes / 1'000'000);
    } else if (letter == separator) {
      if (++separators >= most_columns)
        throw Error("{} has more than {} columns, the limit", file.string(), most_columns);
    } else if (length == separators + 1 && ++lines > rows_above + most_rows) {
      throw Error("{} has more than {} rows, the limit", file.string(), most_rows);
    }
  }
}

/// A table that was copied from a chat ends in the fence that it begins with. The first is taken for a title.
std::string_view without_closing_fence(std::string_view text) {
  constexpr std::string_view fence = "```";
  if (!text.starts_with(fence)) return text;
  const std::string_view filled = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  return filled.ends_with(fence) ? filled.substr(0, filled.size() - fence.size()) : text;
}

/// A way to read the top of a file, and how well it fits.
struct Layout {
  char separator = ',';
  std::size_t header = 0;
  std::size_t known_names = 0;
  bool quotes_used_up = false;  ///< The wrong separator leaves quotation marks inside the header's cells.
  std::size_t columns = 0;
  bool rows_fit = false;

  [[nodiscard]] auto merit() const { return std::tuple(known_names, quotes_used_up, columns, rows_fit); }
};

Layout layout_with(char separator, std::string_view text, const Cells& header_names) {
  const std::vector<Record> rows = first_records(text, separator, rows_searched_for_header);
  Layout layout{separator};
  if (rows.empty()) return layout;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t known = cells_like(rows[row].cells, header_names).size();
    if (known > layout.known_names) layout = {separator, row, known};
  }
  const Cells& header = rows[layout.header].cells;
  layout.quotes_used_up = std::ranges::none_of(
      header, [](const std::string& cell) { return cell.find('"') != std::string::npos; });
  layout.columns = header.size();
  layout.rows_fit = std::ranges::all_of(std::span(rows).subspan(layout.header), [&](const Record& row) {
    return row.cells.size() <= layout.columns;
  });
  return layout;
}

Layout find_layout(std::string_view text, const Cells& header_names, const Path& file) {
  const std::string_view top = text.substr(0, most_line_bytes + 1'000'000);
  Layout best;
  for (const char separator : {',', ';', '\t', '|'}) {
    check_limits(top, separator, 0, file);
    const Layout layout = layout_with(separator, top, header_names);
    if (layout.merit() > best.merit()) best = layout;
  }
  return best;
}

void check_quotes(int broken_line, const Path& file) {
  if (broken_line != 0)
    throw Error("{}, line {}: a cell opens with a quotation mark but does not close with one", file.string(),
                broken_line);
}

void fit_to_header(Record& row, std::size_t columns, const Path& file) {
  if (row.cells.size() > columns)
    throw Error(
        "{}, line {}: {} cells under a header of {}; name every column, and put quotation marks around a "
        "cell that holds the separator",
        file.string(), row.line, row.cells.size(), columns);
  row.cells.resize(columns);
  remove_guards(row.cells);
}

}  // namespace

TableReader::TableReader(const Path& file, const Cells& header_names) : file_(file), text_(read_text(file)) {
  text_.utf8 = without_closing_fence(text_.utf8);
  const Layout layout = find_layout(text_.utf8, header_names, file);
  separator_ = layout.separator;
  const auto take_header = [&](Record& row) {
    columns_ = std::move(row.cells);
    return ++rows_above_ <= layout.header;
  };
  check_quotes(scan_csv(text_.utf8, separator_, take_header), file_);
  if (columns_.empty()) throw Error("{} is empty", file_.string());
  remove_guards(columns_);
}

void TableReader::do_without_header() {
  --rows_above_;
  for (std::size_t column = 0; column < columns_.size(); ++column)
    columns_[column] = fmt::format("column {}", column + 1);
}

void TableReader::for_each_row(const std::function<void(Record&)>& take) const {
  if (held_ != nullptr) {
    for (int line = 0; line < std::ssize(held_->rows); ++line) {
      Record row{held_->rows[line], line};
      take(row);
    }
    return;
  }
  check_limits(text_.utf8, separator_, rows_above_, file_);
  std::size_t count = 0;
  const auto take_row = [&](Record& row) {
    if (++count <= rows_above_) return true;
    fit_to_header(row, columns_.size(), file_);
    take(row);
    return true;
  };
  check_quotes(scan_csv(text_.utf8, separator_, take_row), file_);
}

Table TableReader::table() const {
  Table table = head();
  for_each_row([&](Record& row) {
    table.rows.push_back(std::move(row.cells));
    table.lines.push_back(row.line);
  });
  return table;
}

std::optional<int> Table::find(std::string_view name) const {
  const auto found = std::ranges::find(columns, name);
  if (found == columns.end()) return std::nullopt;
  return static_cast<int>(found - columns.begin());
}

std::vector<int> Table::find_like(const Cells& names) const { return cells_like(columns, names); }

Table read_table(const Path& file, const Cells& header_names) {
  return TableReader(file, header_names).table();
}

std::string to_csv(const Table& table) {
  std::string text;
  append_row(text, table.columns);
  for (const Cells& row : table.rows) append_row(text, row);
  return text;
}

}  // namespace fieldmark
