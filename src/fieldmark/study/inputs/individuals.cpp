#include "fieldmark/study/inputs/individuals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "fieldmark/data/text.hpp"
#include "fieldmark/subclass/duplicates.hpp"

namespace fieldmark {
namespace {

std::size_t individual_column(const Dataset& dataset, const std::string& name) {
  auto found = std::ranges::find(dataset.columns, name);
  if (found == dataset.columns.end()) found = std::ranges::find(dataset.columns, name_key(name), name_key);
  if (found != dataset.columns.end()) return found - dataset.columns.begin();
  throw UsageError("--individual names the column \"{}\", but {} has {}", name, dataset.source.string(),
                   dataset.columns.empty() ? "no columns besides path, label and split"
                                           : fmt::format("only {}", fmt::join(dataset.columns, ", ")));
}

Rows first_with_same_hash(const std::vector<Item>& items) {
  std::unordered_map<std::string_view, int> first_rows(items.size());
  Rows rows = all_rows(items.size());
  for (int& row : rows) row = first_rows.try_emplace(items[row].hash, row).first->second;
  return rows;
}

}  // namespace

std::vector<int> named_individuals(const Dataset& dataset, const std::string& column) {
  if (column.empty()) return {};
  const std::size_t place = individual_column(dataset, column);
  std::map<std::string, int> numbers;
  std::vector<int> individuals;
  individuals.reserve(dataset.items.size());
  for (const Item& item : dataset.items) {
    const std::string name = tidy_spaces(item.cells[place]);
    individuals.push_back(name.empty() ? -1 : numbers.try_emplace(name, numbers.size()).first->second);
  }
  return individuals;
}

std::vector<int> joined_individuals(const MatrixView& vectors, const std::vector<Item>& items,
                                    const std::vector<int>& given, const Progress& progress) {
  return find_individuals(vectors, given, classes_of(items).labels, first_with_same_hash(items), progress);
}

}  // namespace fieldmark
