#include "fieldmark/study/export/rejoining.hpp"

#include <algorithm>
#include <map>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/data/labels.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/store/run_folder.hpp"
#include "fieldmark/study/inputs/sample.hpp"

namespace fieldmark {
namespace {

using Row = std::vector<std::string>;

/// A run's images.csv, for looking items up.
class RunRows {
 public:
  explicit RunRows(const Path& run) : file_(run / "images.csv"), table_(read_table(file_)) {
    for (const Row& row : table_.rows) {
      rows_.try_emplace({cell(row, "hash"), cell(row, "label")}, &row);
      rows_.try_emplace({cell(row, "data_row"), cell(row, "path"), cell(row, "label")}, &row);
    }
  }
  RunRows(const RunRows&) = delete;
  RunRows& operator=(const RunRows&) = delete;
  ~RunRows() = default;

  /// A row of the user's vectors has no hash to be found by, so it goes by its place in the data.
  [[nodiscard]] const Row* find(const Item& item) const {
    const auto found =
        rows_.find(item.hash.empty() ? Row{std::to_string(item.source_row), valid_utf8(item.path), item.label}
                                     : Row{item.hash, item.label});
    return found == rows_.end() ? nullptr : found->second;
  }

  /// A run may have kept two spellings apart that are now read as one class. Its subclasses count within
  /// each.
  void restore_spelling(Item& item) const {
    if (item.hash.empty() || find(item) != nullptr) return;
    const auto next = rows_.lower_bound({item.hash});
    if (next != rows_.end() && next->first[0] == item.hash &&
        label_key(next->first[1]) == label_key(item.label))
      item.label = next->first[1];
  }

  [[nodiscard]] Labelling labelling(const Item& item) const {
    const Row* row = find(item);
    if (row == nullptr) return {.hash = item.hash, .old_label = item.label};
    return {.hash = cell(*row, "hash"),
            .old_label = item.label,
            .subclass = cell(*row, "subclass"),
            .unsure_group = cell(*row, "unsure_group"),
            .confidence = cell(*row, "subclass_confidence"),
            .is_judged = !cell(*row, "role").empty()};
  }

 private:
  [[nodiscard]] const std::string& cell(const Row& row, std::string_view name) const {
    const auto column = table_.find(name);
    if (!column) throw Error("{} has no column \"{}\"", file_.string(), name);
    return row[*column];
  }

  Path file_;
  Table table_;
  std::map<Row, const Row*> rows_;
};

/// Reasons by path.
using Skipped = std::map<std::string, std::string>;

Skipped skipped_by(const Json& result) {
  Skipped skipped;
  for (const Json& file : result.at("data").at("skipped"))
    skipped.emplace(file.at("path").get<std::string>(), file.at("reason").get<std::string>());
  return skipped;
}

/// Beside the user's vectors any file has a hash, but a video that the run skipped is not worth reading.
void hash_items(std::vector<Item>& items, const Skipped& skipped, const Progress& progress) {
  Tally tally(progress, "Reading files", items.size());
  parallel_for(items.size(), [&](int row) {
    Item& item = items[row];
    const auto hash = skipped.contains(valid_utf8(item.path)) ? image_hash : picture_hash;
    if (has_picture(item) && !failure_of([&] { item.hash = hash(item); }).empty()) item.file.clear();
    tally.add(1);
  });
}

void skip_as_the_run_did(Dataset& dataset, const Skipped& skipped, const RunRows& known) {
  std::vector<std::string> reasons;
  reasons.reserve(dataset.items.size());
  for (const Item& item : dataset.items) {
    const auto file = skipped.find(valid_utf8(item.path));
    reasons.push_back(file != skipped.end() && known.find(item) == nullptr ? file->second : "");
  }
  skip_items(dataset, reasons);
}

void note_unreadable(const std::vector<Item>& items, const Progress& progress) {
  const auto count =
      std::ranges::count_if(items, [](const Item& item) { return !has_picture(item) && !item.path.empty(); });
  if (count > 0)
    progress.note(
        fmt::format("Files that cannot be read get no link, and keep their paths as given: {}.", count));
}

void note_unjudged(const std::vector<Labelling>& rows, const Json& result, const Progress& progress) {
  const auto unjudged = std::ranges::count(rows, false, &Labelling::is_judged);
  if (!result.contains("subclasses")) {
    progress.note("This run has no subclasses to export; fieldmark subclasses looks for them.");
  } else if (unjudged > 0 && result["subclasses"].value("cluster", "") == "paper") {
    progress.note(
        fmt::format("--cluster paper takes only held-out images that pass its filter, so {} of the {} rows "
                    "get no machine label. --cluster default places them all.",
                    unjudged, rows.size()));
  } else if (unjudged > 0) {
    progress.note(
        fmt::format("The search for subclasses did not see {} of the {} rows, which get no machine label. "
                    "Run it again on "
                    "all the data to place them.",
                    unjudged, rows.size()));
  }
}

}  // namespace

std::vector<Labelling> rejoin_run(Dataset& dataset, const Path& run, const Json& result,
                                  const Progress& progress) {
  const RunRows known(run);
  hash_table_rows(dataset);
  const Skipped skipped = skipped_by(result);
  if (!dataset.features) hash_items(dataset.items, skipped, progress);
  for (Item& item : dataset.items) known.restore_spelling(item);
  if (std::ranges::none_of(dataset.items, [&](const Item& item) { return known.find(item) != nullptr; })) {
    throw Error(
        "{} holds none of the images of {} under the labels that they had; give the run's data with --data",
        dataset.source.string(), run.string());
  }
  skip_as_the_run_did(dataset, skipped, known);
  report_skipped(dataset, progress);
  note_unreadable(dataset.items, progress);
  std::vector<Labelling> rows;
  rows.reserve(dataset.items.size());
  for (const Item& item : dataset.items) rows.push_back(known.labelling(item));
  note_unjudged(rows, result, progress);
  return rows;
}

}  // namespace fieldmark
