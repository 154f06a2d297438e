#include "fieldmark/store/image_table.hpp"

#include <algorithm>
#include <set>

#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

using Row = std::vector<std::string>;

/// The columns of each part, first one that no job of that part leaves out.
const std::vector<Row>& part_columns() {
  static const std::vector<Row> columns{{"predicted", "confidence", "split"},
                                        {"role", "subclass", "subclass_confidence", "factor", "unsure_group",
                                         "tree_node", "memberships", "model_class"}};
  return columns;
}

std::string cell(const Table& table, const Row& row, const std::string& column) {
  const auto place = table.find(column);
  return place ? row[*place] : "";
}

/// Not the path, since the same images may come as a folder in one job and as a CSV file in the next.
std::string identity(const Table& table, const Row& row) {
  return cell(table, row, "hash") + cell(table, row, "label");
}

/// Copies `columns` from the kept rows. Equal images pair off in their order.
void fill_columns(Table& table, const Table& kept, const Row& columns) {
  std::multimap<std::string, const Row*> sources;
  for (const Row& row : kept.rows) sources.emplace(identity(kept, row), &row);
  for (Row& row : table.rows) {
    const std::string key = identity(table, row);
    const auto source = sources.lower_bound(key);
    if (source == sources.end() || source->first != key) continue;
    for (const auto& column : columns)
      row[table.find(column).value_or(0)] = cell(kept, *source->second, column);
    sources.erase(source);
  }
}

/// Adds the kept rows of images that this job did not see. One that was edited or relabelled has its new row.
void add_unseen_rows(Table& table, const Table& kept, const Row& columns) {
  std::set<std::string> seen;
  for (const Row& row : table.rows)
    seen.insert({cell(table, row, "hash"), valid_utf8(cell(table, row, "path"))});
  seen.erase("");
  Row replaced = part_columns()[columns == part_columns()[0] ? 1 : 0];
  std::erase(replaced, "split");
  for (const Row& old : kept.rows) {
    if (seen.contains(cell(kept, old, "hash")) || seen.contains(cell(kept, old, "path"))) continue;
    Row& row = table.rows.emplace_back();
    for (const auto& column : table.columns)
      row.push_back(std::ranges::count(replaced, column) > 0 ? "" : cell(kept, old, column));
  }
}

void keep_earlier(Table& table, Table earlier, const Row& columns) {
  std::erase_if(earlier.rows, [&](const Row& row) {
    return std::ranges::all_of(
        columns, [&](const auto& name) { return name == "split" || cell(earlier, row, name).empty(); });
  });
  fill_columns(table, earlier, columns);
  add_unseen_rows(table, earlier, columns);
}

Row item_row(const Item& item, std::size_t width) {
  static const auto hash_place = std::ranges::find(run_columns(), "hash") - run_columns().begin();
  Row row{item.path, item.label, std::string(to_string(item.split))};
  row.reserve(width);
  row.resize(hash_place);
  row.insert(row.end(), {item.hash, std::to_string(item.source_row)});
  row.resize(run_columns().size());
  row.insert(row.end(), item.cells.begin(), item.cells.end());
  return row;
}

}  // namespace

const std::vector<std::string>& run_columns() {
  static const std::vector<std::string> columns{
      "path",       "label",  "split",        "predicted", "confidence", "subclass",  "subclass_confidence",
      "role",       "factor", "unsure_group", "hash",      "data_row",   "tree_node", "memberships",
      "model_class"};
  return columns;
}

std::string stored_column_name(const std::string& name) {
  // "given_hash" gets a second prefix, so that it cannot collide with a renamed "hash".
  constexpr std::string_view prefix = "given_";
  std::string_view bare = name;
  while (bare.starts_with(prefix)) bare.remove_prefix(prefix.size());
  return std::ranges::count(run_columns(), bare) > 0 ? std::string(prefix) + name : name;
}

Table image_table(const Dataset& dataset, const Columns& fresh, const Table& earlier) {
  Table table{.columns = run_columns()};
  for (const auto& name : dataset.columns) table.columns.push_back(stored_column_name(name));
  for (const Item& item : dataset.items) table.rows.push_back(item_row(item, table.columns.size()));
  for (const auto& [name, cells] : fresh) {
    const auto column = std::ranges::find(table.columns, name) - table.columns.begin();
    for (std::size_t row = 0; row < cells.size(); ++row) table.rows[row].at(column) = cells[row];
  }
  for (const Row& columns : part_columns()) {
    if (!fresh.contains(columns.front()) && !earlier.rows.empty()) keep_earlier(table, earlier, columns);
  }
  return table;
}

}  // namespace fieldmark
