#include "fieldmark/data/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>

#include "fieldmark/base/error.hpp"
#include "fieldmark/data/column_choice.hpp"
#include "fieldmark/data/file_locator.hpp"
#include "fieldmark/data/idx.hpp"
#include "fieldmark/data/sheet.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

using Cells = std::vector<std::string>;

/// The same for all ways to write one path.
std::string plain_path(const Path& file) {
  const std::string& text = file.native();
  const bool is_plain = text.find("/.") == std::string::npos && text.find("//") == std::string::npos;
  return is_plain ? text : file.lexically_normal().native();
}

/// The line of a last row that sums up the numbers above it; else -1.
int summary_line(const Sheet& sheet) {
  constexpr auto words =
      std::to_array<std::string_view>({"total", "totals", "grandtotal", "sum", "average", "mean"});
  const std::vector<Cells>& rows = sheet.table.rows;
  if (!sheet.features || !sheet.label || rows.empty()) return -1;
  const auto label_of = [column = *sheet.label](const Cells& row) -> const std::string& {
    return row[column];
  };
  const std::string& label = label_of(rows.back());
  const bool is_summary =
      std::ranges::count(words, name_key(label)) > 0 && std::ranges::count(rows, label, label_of) == 1;
  if (!is_summary || rows.size() < 3) return -1;
  // "Average" may be a class, so the numbers must bear the name out. They may be rounded.
  const Matrix& values = sheet.features->values;
  const auto above = values.topRows(values.rows() - 1);
  const auto fits = [&](const RowVector& expected) {
    const auto gaps = (values.row(above.rows()) - expected).array().abs();
    return 2 * (gaps <= 0.01F * expected.array().abs()).count() > values.cols();
  };
  return fits(above.colwise().sum()) || fits(above.colwise().mean()) ? sheet.table.lines.back() : -1;
}

/// Unless paths start from it, the working folder says nothing of held data, and a report should not show the
/// way from there.
void narrow_root(Dataset& dataset) {
  Path common;
  for (const Item& item : dataset.items) {
    if (item.path.empty()) continue;
    if (!item.path.starts_with('/')) return;
    const Path folder = Path(item.path).parent_path();
    if (common.empty()) common = folder;
    while (std::ranges::mismatch(common, folder).in1 != common.end()) common = common.parent_path();
  }
  if (!common.empty()) dataset.root = common;
}

class ManifestReader {
 public:
  ManifestReader(const DataSource& source, const DatasetOptions& options)
      : needs_paths_(options.needs_paths),
        needs_labels_(options.needs_labels),
        held_(source.held),
        sheet_(read_sheet(source, options)),
        dataset_{.source = source.path,
                 .root = held_ ? std::filesystem::current_path() : source.path.parent_path(),
                 .notes = sheet_.notes,
                 .features = sheet_.features,
                 .is_held = held_ != nullptr} {}

  Dataset read() && {
    Table& table = sheet_.table;
    for (const int column : sheet_.own) dataset_.columns.push_back(column_title(table.columns, column));
    dataset_.items.reserve(table.rows.size());
    if (sheet_.path) first_lines_.reserve(table.rows.size());
    for (std::size_t row = 0; row < table.rows.size(); ++row)
      add(std::move(table.rows[row]), table.lines[row]);
    if (std::string note = locator_.note(); !note.empty()) dataset_.notes.push_back(std::move(note));
    if (dataset_.items.empty())
      throw Error("{} has no row with {}", dataset_.source.string(), what_rows_need());
    if (held_) narrow_root(dataset_);
    return std::move(dataset_);
  }

 private:
  [[nodiscard]] std::string place(int line) const {
    return fmt::format("{} {}", held_ ? "row" : "line", line);
  }

  [[nodiscard]] std::string what_rows_need() const {
    if (sheet_.faults.empty()) return needs_paths_ ? "both a path and a label" : "a label";
    return "both a label and all its numbers: " + sheet_.faults.begin()->second;
  }

  void add(Cells row, int line) {
    Item item{.label = sheet_.label ? tidy_spaces(row[*sheet_.label]) : "",
              .source_row = dataset_.source_rows++};
    if (sheet_.path && !tidy_spaces(row[*sheet_.path]).empty()) item.path = row[*sheet_.path];
    if (held_ && !held_->pictures.empty()) {
      item.held = {held_, &held_->pictures.at(item.source_row)};
    } else if (!item.path.empty()) {
      item.file = locator_.locate(item.path);
    }
    std::string reason = reason_to_skip(item, line).value_or("");
    if (reason.empty()) reason = failure_of([&] { stacks_.resolve(item); });
    if (!reason.empty()) {
      dataset_.skipped.push_back(
          {item.path.empty() ? dataset_.source.filename().string() : item.path, reason});
      return;
    }
    if (sheet_.split) item.split = split_in(row[*sheet_.split], line);
    for (const int column : sheet_.own) item.cells.push_back(std::move(row[column]));
    dataset_.items.push_back(std::move(item));
  }

  std::optional<std::string> reason_to_skip(const Item& item, int line) {
    if (item.label.empty() && needs_labels_) return fmt::format("{} has no label", place(line));
    if (const auto fault = sheet_.faults.find(line); fault != sheet_.faults.end()) return fault->second;
    if (line == summary_line_ && !held_) return fmt::format("{} sums up the rows above it", place(line));
    if (item.held) return std::nullopt;
    if (item.path.empty())
      return needs_paths_ ? std::optional(fmt::format("{} has no path", place(line))) : std::nullopt;
    if (held_ && !needs_labels_) return std::nullopt;  // The caller wants an answer for each row.
    const auto [first, is_new] =
        first_lines_.try_emplace(plain_path(item.file) + '\0' + folded(item.label), line);
    if (is_new) return std::nullopt;
    return fmt::format("{} repeats the file and label of {}", place(line), place(first->second));
  }

  [[nodiscard]] Split split_in(const std::string& cell, int line) const {
    const Split split = split_named(cell);
    if (split == Split::none && !tidy_spaces(cell).empty())
      throw Error(R"({}, {}: the split "{}" is not train, val or test; change it, or rename the column)",
                  dataset_.source.string(), place(line), cell);
    return split;
  }

  bool needs_paths_;
  bool needs_labels_;
  std::shared_ptr<const HeldData> held_;
  Sheet sheet_;
  Dataset dataset_;
  int summary_line_ = summary_line(sheet_);
  FileLocator locator_{dataset_.root};
  StackLibrary stacks_;
  std::unordered_map<std::string, int> first_lines_;  ///< By file and label.
};

}  // namespace

Dataset read_manifest(const DataSource& source, const DatasetOptions& options) {
  return ManifestReader(source, options).read();
}

}  // namespace fieldmark
