#include "fieldmark/store/image_table.hpp"

#include <algorithm>
#include <array>

namespace fieldmark {
namespace {

using Row = std::vector<std::string>;

/// The columns of the part that `fresh` does not hold, first the one that is filled in for all its rows.
std::vector<std::string> kept_columns(const Columns& fresh) {
  if (!fresh.contains("predicted")) return {"predicted", "confidence", "split"};
  if (!fresh.contains("role")) return {"role", "subclass", "subclass_confidence", "factor"};
  return {};
}

std::string cell(const Table& table, const Row& row, const std::string& column) {
  const auto place = table.find(column);
  return place ? row[*place] : "";
}

std::array<std::string, 3> identity(const Table& table, const Row& row) {
  return {cell(table, row, "path"), cell(table, row, "label"), cell(table, row, "hash")};
}

void keep_earlier(Table& table, const Table& earlier, const std::vector<std::string>& columns) {
  std::multimap<std::array<std::string, 3>, std::size_t> places;
  for (std::size_t row = 0; row < table.rows.size(); ++row)
    places.emplace(identity(table, table.rows[row]), row);
  for (const Row& old : earlier.rows) {
    if (cell(earlier, old, columns.front()).empty()) continue;
    const auto key = identity(earlier, old);
    if (const auto place = places.lower_bound(key); place != places.end() && place->first == key) {
      for (const auto& column : columns)
        table.rows[place->second][table.find(column).value_or(0)] = cell(earlier, old, column);
      places.erase(place);
      continue;
    }
    Row& row = table.rows.emplace_back();
    const auto replaced = kept_columns({{columns.front(), {}}});
    for (const auto& column : table.columns) {
      row.push_back(
          column != "split" && std::ranges::count(replaced, column) > 0 ? "" : cell(earlier, old, column));
    }
  }
}

}  // namespace

const std::vector<std::string>& run_columns() {
  static const std::vector<std::string> columns{
      "path", "label",  "split", "predicted", "confidence", "subclass", "subclass_confidence",
      "role", "factor", "hash"};
  return columns;
}

std::string stored_column_name(const std::string& name) {
  // Names that already have the prefix get another, so that no two columns collide.
  const bool taken = std::ranges::count(run_columns(), name) > 0 || name.starts_with("given_");
  return taken ? "given_" + name : name;
}

Table image_table(const Dataset& dataset, const Columns& fresh, const Table& earlier) {
  Table table{.columns = run_columns()};
  for (const auto& name : dataset.columns) table.columns.push_back(stored_column_name(name));
  for (const Item& item : dataset.items) {
    Row& row = table.rows.emplace_back(Row{item.path, item.label, std::string(to_string(item.split))});
    row.resize(run_columns().size() - 1);
    row.push_back(item.hash);
    row.insert(row.end(), item.cells.begin(), item.cells.end());
  }
  for (const auto& [name, cells] : fresh) {
    const auto column = std::ranges::find(table.columns, name) - table.columns.begin();
    for (std::size_t row = 0; row < cells.size(); ++row) table.rows[row].at(column) = cells[row];
  }
  if (const auto columns = kept_columns(fresh); !columns.empty()) keep_earlier(table, earlier, columns);
  return table;
}

}  // namespace fieldmark
