#include "fieldmark/data/sheet.hpp"

#include <algorithm>
#include <set>

#include "fieldmark/data/feature_reader.hpp"
#include "fieldmark/data/number.hpp"

namespace fieldmark {
namespace {

using Cells = std::vector<std::string>;

// The first name of each list is our own, and wins over the others.
Cells path_names() {
  return {"path",  "file path",  "image path", "img path", "file",  "file name",
          "image", "image file", "image name", "img",      "photo", "picture"};
}
Cells label_names() {
  return {"label",       "labels",   "label name", "class", "class name",
          "class label", "category", "species",    "target"};
}

Cells header_names(const DatasetOptions& options) {
  Cells names = path_names();
  std::ranges::copy(label_names(), std::back_inserter(names));
  for (const std::string& given : {options.path_column, options.label_column}) {
    if (!given.empty() && !is_column_place(given)) names.push_back(given);
  }
  return names;
}

/// Whether most of the header's cells are numbers, and not 0, 1, 2, ..., as pandas names columns.
bool header_is_data(const Cells& header) {
  std::vector<double> numbers;
  for (const std::string& cell : header) {
    if (const auto number = read_number(cell); number.is_number()) numbers.push_back(number.value(false));
  }
  const bool counts_up =
      numbers.size() > 1 && std::ranges::adjacent_find(numbers, [](double one, double next) {
                              return next != one + 1;
                            }) == numbers.end();
  return 2 * numbers.size() >= header.size() && !counts_up;
}

std::optional<int> find_column(const Table& table, const Cells& names, const Path& file) {
  std::vector<int> found = table.find_like({names.front()});
  if (found.empty()) found = table.find_like(names);
  if (found.size() > 1)
    throw Error(
        R"({0} has columns "{1}" and "{2}", and either may be the {3}: name just one column "{3}"{4})",
        file.string(), table.columns[found[0]], table.columns[found[1]], names.front(),
        names.size() > 1 ? fmt::format(", or give --{}-column", names.front()) : "");
  return found.empty() ? std::nullopt : std::optional(found.front());
}

/// The column that `given` names, or with none given, the one with one of `names`.
std::optional<int> choose_column(const Table& head, const std::string& given, const Cells& names,
                                 const Path& file) {
  if (given.empty()) return find_column(head, names, file);
  if (const auto column = column_called(head, given)) return column;
  throw UsageError(R"(--{}-column is "{}", but {} has the columns {})", names.front(), given, file.string(),
                   quoted_names(head.columns));
}

Error no_column(const Table& head, std::string_view name, std::string_view advice, const Path& file) {
  return Error(R"({} needs a header with a column named "{}"; it has {}. {})", file.string(), name,
               quoted_names(head.columns), advice);
}

void find_path_and_label(Sheet& sheet, const Table& head, const DatasetOptions& options,
                         const DataSource& source) {
  const Path& file = source.path;
  const bool has_pictures = source.held && !source.held->pictures.empty();
  if (!has_pictures) sheet.path = choose_column(head, options.path_column, path_names(), file);
  if (!sheet.path && options.needs_paths && !has_pictures)
    throw no_column(head, "path",
                    "Name another with --path-column, or read a numeric table with --feature-columns all",
                    file);
  sheet.label = choose_column(head, options.label_column, label_names(), file);
  if (!sheet.label && options.needs_labels)
    throw no_column(head, "label", "Give the name or number of another with --label-column", file);
  if (!sheet.path || sheet.path != sheet.label) return;
  if (options.needs_paths || !options.path_column.empty())
    throw UsageError(R"(the column "{}" cannot be both the path and the label)", head.columns[*sheet.path]);
  sheet.path.reset();
}

bool holds_only_splits(const Table& table, int column) {
  return std::ranges::all_of(table.rows, [&](const Cells& row) {
    return row[column].empty() || split_named(row[column]) != Split::none;
  });
}

/// A column such as "set" may mean anything, so its values must show that it is the split.
std::optional<int> find_split_column(const Table& table, const Path& file) {
  if (const auto column = find_column(table, {"split"}, file)) return column;
  for (const int column : table.find_like({"set", "subset", "data set", "partition", "usage"})) {
    if (holds_only_splits(table, column)) return column;
  }
  return std::nullopt;
}

/// Spreadsheets leave such columns as margins.
bool is_blank(const Table& table, int column) {
  return table.columns[column].empty() &&
         std::ranges::all_of(table.rows, [&](const Cells& row) { return row[column].empty(); });
}

bool has_repeats(const Table& table, int column) {
  std::set<std::string_view> seen;
  return std::ranges::any_of(
      table.rows, [&](const Cells& row) { return !row[column].empty() && !seen.insert(row[column]).second; });
}

void read_text_rows(Sheet& sheet, const TableReader& reader) {
  sheet.table = reader.head();
  reader.for_each_row([&](Record& row) {
    if (reader.repeats_header(row)) return;
    sheet.table.rows.push_back(std::move(row.cells));
    sheet.table.lines.push_back(row.line);
  });
}

void read_numeric_rows(Sheet& sheet, const TableReader& reader, const DatasetOptions& options) {
  const Table head = reader.head();
  std::vector<int> reserved = head.find_like({"split"});
  for (const auto column : {sheet.label, sheet.path, column_called(head, options.individual)}) {
    if (column) reserved.push_back(*column);
  }
  NumericTable numeric = read_features(
      reader, listed_columns(head, options.feature_columns, reserved, reader.file()), options.keeps_text);
  sheet.table = std::move(numeric.rest);
  sheet.features = std::move(numeric.features);
  sheet.faults = std::move(numeric.faults);
  std::ranges::move(numeric.notes, std::back_inserter(sheet.notes));
  if (sheet.label) sheet.label = numeric.places[*sheet.label];
  if (sheet.path) sheet.path = numeric.places[*sheet.path];
  // Rows that share a file measure things in it, such as cells, and the file is a picture of none of them.
  if (sheet.path && has_repeats(sheet.table, *sheet.path)) sheet.path.reset();
}

}  // namespace

Sheet read_sheet(const DataSource& source, const DatasetOptions& options) {
  const Path& file = source.path;
  TableReader reader =
      source.held ? TableReader(file, &source.held->table) : TableReader(file, header_names(options));
  const bool is_numeric = !options.feature_columns.empty();
  Sheet sheet;
  if (const std::string encoding = reader.head().guessed_encoding; !encoding.empty())
    sheet.notes.push_back(fmt::format("{} is read as {}. If its letters come out wrong, save it as UTF-8.",
                                      file.filename().string(), encoding));
  if (is_numeric && !source.held && is_column_place(options.label_column) &&
      header_is_data(reader.head().columns)) {
    reader.do_without_header();
    sheet.notes.push_back(fmt::format("{} is read as having no header, since it starts with numbers.",
                                      file.filename().string()));
  }
  find_path_and_label(sheet, reader.head(), options, source);
  if (is_numeric) {
    read_numeric_rows(sheet, reader, options);
  } else {
    read_text_rows(sheet, reader);
  }
  sheet.split = find_split_column(sheet.table, file);
  if (sheet.split == sheet.label) sheet.split.reset();
  for (int column = 0; column < std::ssize(sheet.table.columns); ++column) {
    if (column != sheet.path && column != sheet.label && column != sheet.split &&
        !is_blank(sheet.table, column))
      sheet.own.push_back(column);
  }
  return sheet;
}

}  // namespace fieldmark
