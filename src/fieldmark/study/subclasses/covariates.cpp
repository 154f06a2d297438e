#include "fieldmark/study/subclasses/covariates.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/data/number.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

using Cells = std::vector<std::string>;

/// NaN for each cell that is not a number. "1,200" is over a thousand, unless the column has decimal commas.
std::vector<double> numbers_in(const Cells& cells) {
  std::vector<WrittenNumber> written(cells.size());
  std::ranges::transform(cells, written.begin(), read_number);
  DecimalMarks marks;
  for (const WrittenNumber& number : written) marks.learn_from(number);
  std::vector<double> numbers(cells.size());
  std::ranges::transform(written, numbers.begin(),
                         [&](const auto& number) { return number.value(marks.comma); });
  return numbers;
}

/// Numbers with many different values are a measurement; a few are codes.
bool is_measurement(const Cells& cells) {
  constexpr std::size_t most_codes = 12;
  std::set<std::string_view> filled(cells.begin(), cells.end());
  std::erase_if(filled, is_missing_value);
  return filled.size() > most_codes &&
         std::ranges::all_of(filled, [](auto cell) { return read_number(cell).is_number(); });
}

void add(Covariates& covariates, CovariateName name, const Cells& cells) {
  Covariate covariate{Covariate::Kind::categorical};
  if (is_measurement(cells)) {
    covariate = {Covariate::Kind::numeric, numbers_in(cells)};
  } else {
    std::map<std::string, int> numbers;
    for (const auto& cell : cells) {
      if (!cell.empty() && numbers.try_emplace(cell, numbers.size()).second) name.categories.push_back(cell);
      covariate.values.push_back(cell.empty() ? WrittenNumber::none : numbers[cell]);
    }
    if (numbers.size() < 2) return;
  }
  covariates.values.push_back(std::move(covariate));
  covariates.names.push_back(std::move(name));
}

Cells cells_of(const auto& records, const auto& cell) {
  Cells cells(records.size());
  std::ranges::transform(records, cells.begin(), cell);
  return cells;
}

/// The names of the folders above the file, the nearest first, but for those of its split and its class.
Cells folders_of(const Item& item) {
  Cells names;
  for (const Path& folder : Path(item.path).parent_path()) {
    std::string name = valid_utf8(folder.string());
    if (split_named(name) == Split::none && folded(name) != folded(item.label))
      names.insert(names.begin(), std::move(name));
  }
  return names;
}

void add_folders(Covariates& covariates, const Dataset& dataset) {
  constexpr std::size_t levels = 3;
  std::vector<Cells> columns(levels, Cells(dataset.items.size(), "none"));
  for (std::size_t row = 0; row < dataset.items.size(); ++row) {
    const Cells names = folders_of(dataset.items[row]);
    for (std::size_t level = 0; level < std::min(levels, names.size()); ++level)
      columns[level][row] = names[level];
  }
  for (std::size_t level = 0; level < levels; ++level)
    add(covariates, {"folder", level == 0 ? "folder" : "outer folder"}, columns[level]);
}

void add_image_facts(Covariates& covariates, const Dataset& dataset, const Rows& rows) {
  std::vector<ImageFacts> facts(dataset.items.size());
  parallel_for(rows.size(), [&](int index) {
    const Item& item = dataset.items[rows[index]];
    if (item.file.empty() && !item.held) return;
    failure_of([&] {
      facts[rows[index]] = item.held ? read_image_facts(held_file(*item.held))
                                     : read_image_facts(MappedFile(item.file).bytes());
    });
  });
  const auto extent = [](int pixels) { return pixels > 0 ? std::to_string(pixels) : ""; };
  add(covariates, {"size", "image width"},
      cells_of(facts, [&](const auto& fact) { return extent(fact.width); }));
  add(covariates, {"size", "image height"},
      cells_of(facts, [&](const auto& fact) { return extent(fact.height); }));
  add(covariates, {"camera", "camera", {}, true}, cells_of(facts, &ImageFacts::camera));
  Cells days = cells_of(facts, &ImageFacts::date);
  add(covariates, {"date", "day of capture", {}, true}, days);
  for (auto& day : days) std::erase(day, '-');
  if (is_measurement(days)) add(covariates, {"date", "date of capture", {}, true}, days);
}

}  // namespace

std::string CovariateName::text_of(double value) const {
  if (is_private || std::isnan(value)) return "";
  return categories.empty() ? fmt::format("about {:.4g}", value)
                            : categories.at(static_cast<std::size_t>(value));
}

Covariates gather_covariates(const Inputs& inputs, const Rows& rows) {
  Covariates covariates;
  const Dataset& dataset = inputs.dataset;
  for (std::size_t column = 0; column < dataset.columns.size(); ++column) {
    add(covariates, {"column", dataset.columns[column]},
        cells_of(dataset.items, [&](const Item& item) { return tidy_spaces(item.cells[column]); }));
  }
  add(covariates, {"column", "split"},
      cells_of(dataset.items, [](const Item& item) { return std::string(to_string(item.split)); }));
  add_folders(covariates, dataset);
  add_image_facts(covariates, dataset, rows);
  return covariates;
}

}  // namespace fieldmark
