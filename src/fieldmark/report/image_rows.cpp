#include "fieldmark/report/image_rows.hpp"

#include <array>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "fieldmark/data/text.hpp"
#include "fieldmark/report/privacy.hpp"

namespace fieldmark {
namespace {

using Cells = std::vector<std::string>;

constexpr std::array coded_columns{"label", "split",       "subclass", "subclass_confidence",
                                   "role",  "unsure_group"};

/// As they read back from the file. Empty cells where the table lacks the column.
Cells cells_of(const Table& table, std::string_view name) {
  Cells cells(table.rows.size());
  if (const auto column = table.find(name)) {
    for (std::size_t row = 0; row < cells.size(); ++row) cells[row] = valid_utf8(table.rows[row][*column]);
  }
  return cells;
}

/// Each different value once, and for each row the place of its own.
Json coded(const Cells& cells) {
  std::unordered_map<std::string_view, std::size_t> places;
  Cells values;
  std::vector<std::size_t> codes;
  codes.reserve(cells.size());
  for (const std::string& cell : cells) {
    const auto [place, is_new] = places.try_emplace(cell, values.size());
    if (is_new) values.push_back(cell);
    codes.push_back(place->second);
  }
  return {{"values", values}, {"codes", codes}};
}

Json short_hashes(const Table& images) {
  Cells hashes = cells_of(images, "hash");
  for (std::string& hash : hashes) hash = hash.substr(0, report_hash_digits);
  return hashes;
}

}  // namespace

Json image_columns(const Table& images, std::string_view root) {
  // An object that grows copies all that it holds.
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(4 + coded_columns.size());
  json["hash"] = short_hashes(images);
  Cells names = cells_of(images, "path");
  Cells folders(names.size());
  for (std::size_t row = 0; row < names.size(); ++row) {
    const std::string path = shown_path(names[row], root);
    folders[row] = path.substr(0, path.rfind('/') + 1);
    names[row] = path.substr(folders[row].size());
  }
  json["name"] = std::exchange(names, {});
  json["data_row"] = cells_of(images, "data_row");
  json["folder"] = coded(std::exchange(folders, {}));
  for (const char* name : coded_columns) json[name] = coded(cells_of(images, name));
  return json;
}

}  // namespace fieldmark
