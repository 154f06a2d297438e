#include "fieldmark/study/export/export.hpp"

#include <algorithm>

#include "fieldmark/base/staging.hpp"
#include "fieldmark/data/file_locator.hpp"
#include "fieldmark/data/number.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/store/image_table.hpp"
#include "fieldmark/store/link_tree.hpp"
#include "fieldmark/store/run_folder.hpp"
#include "fieldmark/store/writable.hpp"
#include "fieldmark/study/export/rejoining.hpp"
#include "fieldmark/study/inputs/sample.hpp"
#include "fieldmark/study/outputs.hpp"

namespace fieldmark {
namespace {

Path data_of(const Path& run, const Json& result, const ExportOptions& options) {
  if (!options.data.empty()) return options.data;
  Path source = run / result.at("data").at("source").get<std::string>();
  if (!exists(source))
    throw Error("the data of {} is no longer at {}; say where it is with --data", run.string(),
                source.string());
  return source;
}

/// Data that was in its caller's memory is now only in images.csv.
Dataset held_data_of(const Path& run, const Json& data) {
  const Table images = read_image_table(run);
  const auto cell = [&](const auto& row, const std::string& name) {
    const auto column = images.find(name);
    if (!column) throw Error("{} has no column \"{}\"", (run / "images.csv").string(), name);
    return row[*column];
  };
  Dataset dataset{.source = real_path(run) / "images.csv",
                  .root = real_path(run / data.at("root").get<std::string>()),
                  .columns = data.at("columns")};
  FileLocator locator(dataset.root);
  for (const auto& row : images.rows) {
    Item& item = dataset.items.emplace_back(
        Item{.path = cell(row, "path"),
             .label = cell(row, "label"),
             .split = split_named(cell(row, "split")),
             .source_row = static_cast<int>(read_number(cell(row, "data_row")).value(false)),
             .hash = cell(row, "hash")});
    if (!item.path.empty()) item.file = locator.locate(item.path);
    for (const std::string& name : dataset.columns) item.cells.push_back(cell(row, stored_column_name(name)));
  }
  return dataset;
}

Dataset read_data_again(const Path& run, const Json& result, const ExportOptions& options) {
  if (options.data.empty() && result.at("data").at("source").get<std::string>().empty())
    return held_data_of(run, result["data"]);
  DatasetOptions reading = dataset_options_of(result);
  reading.keeps_text = true;
  return read_dataset(data_of(run, result, options), reading);
}

std::vector<Decision> decisions_of(const Path& run, const ExportOptions& options) {
  if (!options.decisions.empty()) return read_decisions(options.decisions);
  return exists(run / "decisions.json") ? read_decisions(run / "decisions.json") : std::vector<Decision>();
}

void check_links(const Path& links, const Path& output, const Dataset& dataset) {
  if (is_inside(links, dataset.source))
    throw UsageError("--links {} lies in the data, where it would pass for a class", links.string());
  if (is_inside(real_path(output), links))
    throw UsageError("the output {} lies in --links, which holds only links", output.string());
  check_link_tree(links);
  check_writable(links.parent_path(), links);
  const auto is_linked = [&](const Item& item) {
    return !item.file.empty() && is_inside(real_path(item.file.parent_path()), links);
  };
  if (exists(links) && std::ranges::any_of(dataset.items, is_linked))
    throw UsageError("--links {} holds inputs of this job, which would be replaced", links.string());
}

/// The user's columns keep their names, so ours give way.
void add_column(Table& table, std::string name, const auto& cell_of_row) {
  while (!table.find_like({name}).empty()) name.insert(0, "fieldmark_");
  table.columns.push_back(name);
  for (std::size_t row = 0; row < table.rows.size(); ++row) table.rows[row].push_back(cell_of_row(row));
}

void drop_if_empty(Table& table, int column) {
  if (std::ranges::any_of(table.rows, [&](const auto& row) { return !row[column].empty(); })) return;
  table.columns.erase(table.columns.begin() + column);
  for (auto& row : table.rows) row.erase(row.begin() + column);
}

Table export_table(const Dataset& dataset, const std::vector<Labelling>& labels, const Path& output) {
  Table table = data_table(dataset, output);
  for (const char* name : {"split", "path"}) drop_if_empty(table, table.find(name).value_or(0));
  add_column(table, "old_label", [&](std::size_t row) { return labels[row].old_label; });
  add_column(table, "machine_label", [&](std::size_t row) { return labels[row].machine_label; });
  add_column(table, "person_label", [&](std::size_t row) { return labels[row].person_label; });
  add_column(table, "confidence", [&](std::size_t row) { return labels[row].confidence; });
  if (!table.find("path"))
    add_column(table, "data_row",
               [&](std::size_t row) { return std::to_string(dataset.items[row].source_row); });
  return table;
}

/// The mark is not always there, since Python's csv module takes it for a part of the first column's name.
std::string csv_text(const Table& table, const ExportOptions& options, const Progress& progress) {
  std::string text = to_csv(table);
  if (options.excel) {
    text.insert(0, byte_order_mark);
  } else if (!is_ascii(text)) {
    progress.note("The table has letters beyond ASCII. To open it in Excel, export it with --excel.");
  }
  return text;
}

void link_images(const Path& links, const Dataset& dataset) {
  if (std::ranges::none_of(dataset.items, has_picture))
    throw Error("{} names no file that can be read, so there is nothing to link to", dataset.source.string());
  write_link_tree(links, dataset.items);
}

}  // namespace

ExportResult export_run(const Path& run, const Path& output, const ExportOptions& options,
                        const Progress& progress) {
  const RunReading reading(run);
  const Json result = read_finished_result(run);
  const std::vector<Decision> decisions = decisions_of(run, options);
  Dataset dataset = read_data_again(run, result, options);
  std::vector<Path> inputs = run_files(run);
  inputs.emplace_back(options.decisions);
  check_output_file(output, dataset, inputs);
  if (!options.links.empty()) check_links(real_path(options.links), output, dataset);

  std::vector<Labelling> labels = rejoin_run(dataset, run, result, progress);
  set_machine_labels(labels);
  apply_decisions(labels, decisions, progress);
  const std::size_t old_labels = classes_of(dataset.items).names.size();
  for (std::size_t row = 0; row < labels.size(); ++row) dataset.items[row].label = labels[row].label();
  Staging staging(output);  // So that a full disk replaces neither the table nor the links.
  write_file(staging.stage(), csv_text(export_table(dataset, labels, output), options, progress));
  if (!options.links.empty()) link_images(real_path(options.links), dataset);
  staging.commit();
  const auto decided =
      std::ranges::count_if(labels, [](const auto& row) { return !row.person_label.empty(); });
  return {labels.size(), old_labels, classes_of(dataset.items).names.size(),
          static_cast<std::size_t>(decided)};
}

}  // namespace fieldmark
