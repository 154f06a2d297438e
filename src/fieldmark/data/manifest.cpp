#include "fieldmark/data/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "fieldmark/base/error.hpp"
#include "fieldmark/data/table.hpp"
#include "fieldmark/data/text.hpp"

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

Cells header_names() {
  Cells names = path_names();
  std::ranges::copy(label_names(), std::back_inserter(names));
  return names;
}

std::optional<int> find_column(const Table& table, const Cells& names, const Path& file) {
  std::vector<int> found = table.find_like({names.front()});
  if (found.empty()) found = table.find_like(names);
  if (found.size() > 1)
    throw Error(R"({0} has columns "{1}" and "{2}", and either may be the {3}: name just one column "{3}")",
                file.string(), table.columns[found[0]], table.columns[found[1]], names.front());
  return found.empty() ? std::nullopt : std::optional(found.front());
}

int require_column(const Table& table, const Cells& names, const Path& file) {
  if (const auto column = find_column(table, names, file)) return *column;
  throw Error(R"({} needs a header with a column named "{}"; it has "{}")", file.string(), names.front(),
              fmt::join(table.columns, R"(", ")"));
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

struct Columns {
  std::optional<int> path;
  int label = 0;
  std::optional<int> split;
  std::vector<int> own;
};

/// Spreadsheets leave such columns as margins.
bool is_blank(const Table& table, int column) {
  return table.columns[column].empty() &&
         std::ranges::all_of(table.rows, [&](const Cells& row) { return row[column].empty(); });
}

Columns find_columns(const Table& table, const Path& file, const DatasetOptions& options) {
  Columns columns{options.needs_paths ? require_column(table, path_names(), file)
                                      : find_column(table, path_names(), file),
                  require_column(table, label_names(), file), find_split_column(table, file)};
  for (int column = 0; column < std::ssize(table.columns); ++column) {
    if (column != columns.path && column != columns.label && column != columns.split &&
        !is_blank(table, column))
      columns.own.push_back(column);
  }
  return columns;
}

bool is_there(const Path& file) {
  std::error_code ignored;
  return exists(file, ignored);
}

bool is_windows_absolute(std::string_view path) { return path.starts_with("//") || path.find(":/") == 1; }

/// Another machine's path, such as C:/photos/cat/1.jpg, means the longest ending of it that is below `root`.
std::optional<Path> find_ending(const std::string& path, const Path& root) {
  for (auto slash = path.find('/', 2); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    if (Path file = root / path.substr(slash + 1); is_there(file)) return file;
  }
  return std::nullopt;
}

Path locate(std::string path, const Path& root) {
  if (path.find('\\') != std::string::npos && !is_there(root / path)) std::ranges::replace(path, '\\', '/');
  if (path.find('%') != std::string::npos && !is_there(root / path) && is_there(root / unescaped(path)))
    path = unescaped(path);
  const Path file = root / path;
  return is_windows_absolute(path) && !is_there(file) ? find_ending(path, root).value_or(file) : file;
}

class ManifestReader {
 public:
  ManifestReader(const Path& file, const DatasetOptions& options)
      : options_(options),
        table_(read_table(file, header_names())),
        columns_(find_columns(table_, file, options)),
        dataset_{.source = file, .root = file.parent_path()} {}

  Dataset read() && {
    if (!table_.guessed_encoding.empty())
      dataset_.notes.push_back(
          fmt::format("{} is read as {}. If its letters come out wrong, save it as UTF-8.",
                      dataset_.source.filename().string(), table_.guessed_encoding));
    for (const int column : columns_.own) {
      const std::string& name = table_.columns[column];
      dataset_.columns.push_back(name.empty() ? fmt::format("column {}", column + 1) : name);
    }
    for (std::size_t row = 0; row < table_.rows.size(); ++row) {
      // Files that were joined end to end repeat their header.
      if (table_.rows[row] != table_.columns) add(table_.rows[row], table_.lines[row]);
    }
    if (dataset_.items.empty())
      throw Error("{} has no row with {}", dataset_.source.string(),
                  options_.needs_paths ? "both a path and a label" : "a label");
    return std::move(dataset_);
  }

 private:
  void add(Cells& row, int line) {
    Item item{.label = tidy_spaces(row[columns_.label]), .source_row = dataset_.source_rows++};
    if (columns_.path && !tidy_spaces(row[*columns_.path]).empty()) item.path = row[*columns_.path];
    if (!item.path.empty()) item.file = locate(item.path, dataset_.root);
    if (const auto reason = reason_to_skip(item, line)) {
      dataset_.skipped.push_back(
          {item.path.empty() ? dataset_.source.filename().string() : item.path, *reason});
      return;
    }
    if (columns_.split) item.split = split_in(row[*columns_.split], line);
    for (const int column : columns_.own) item.cells.push_back(std::move(row[column]));
    dataset_.items.push_back(std::move(item));
  }

  std::optional<std::string> reason_to_skip(const Item& item, int line) {
    if (item.label.empty()) return fmt::format("line {} has no label", line);
    if (item.path.empty())
      return options_.needs_paths ? std::optional(fmt::format("line {} has no path", line)) : std::nullopt;
    const auto [first, is_new] =
        first_lines_.try_emplace({item.file.lexically_normal().string(), folded(item.label)}, line);
    if (is_new) return std::nullopt;
    return fmt::format("line {} repeats the file and label of line {}", line, first->second);
  }

  [[nodiscard]] Split split_in(const std::string& cell, int line) const {
    const Split split = split_named(cell);
    if (split == Split::none && !tidy_spaces(cell).empty())
      throw Error(R"({}, line {}: the split "{}" is not train, val or test; change it, or rename the column)",
                  dataset_.source.string(), line, cell);
    return split;
  }

  DatasetOptions options_;
  Table table_;
  Columns columns_;
  Dataset dataset_;
  std::map<std::pair<std::string, std::string>, int> first_lines_;  ///< By file and label.
};

}  // namespace

Dataset read_manifest(const Path& file, const DatasetOptions& options) {
  return ManifestReader(file, options).read();
}

}  // namespace fieldmark
