#include "fieldmark/study/inputs/individuals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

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

// Near-copies are judged against the distance to the fifth neighbour. Where most classes are smaller than
// that, it is the distance between classes, and each would pass for one burst. So their means are taken away
// first.
std::vector<int> joined_individuals(const MatrixView& vectors, const std::vector<Item>& items,
                                    const std::vector<int>& given) {
  constexpr std::size_t tiny = 5;
  const Classes classes = classes_of(items);
  const auto members = rows_by_group(classes.labels, static_cast<int>(classes.names.size()));
  const auto is_tiny = [&](int label) { return members[label].size() <= tiny; };
  if (2 * std::ranges::count_if(classes.labels, is_tiny) < vectors.rows())
    return find_individuals(vectors, given);
  Matrix centred = vectors;
  for (const Rows& rows : members) {
    if (rows.size() < 2) continue;
    const RowVector mean = take_rows(vectors, rows).colwise().mean();
    for (const int row : rows) centred.row(row) -= mean;
  }
  // One file under two labels would now have two vectors.
  std::map<std::string_view, int> first_rows;
  for (int row = 0; row < centred.rows(); ++row)
    centred.row(row) = centred.row(first_rows.try_emplace(items[row].hash, row).first->second);
  return find_individuals(centred, given);
}

}  // namespace fieldmark
