#include "fieldmark/study/covariates.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <set>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

using Cells = std::vector<std::string>;
constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// NaN if the cell is not a number. A comma is a decimal one.
double number_in(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  double number = unknown;
  const auto [end, failure] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
  return failure == std::errc() && end == cell.data() + cell.size() && std::isfinite(number) ? number
                                                                                             : unknown;
}

/// Takes the commas out of a column of numbers in which each is followed by just three digits, as in "1,200".
Cells without_thousands_commas(Cells cells) {
  const auto is_grouped = [](const std::string& cell) {
    for (auto comma = cell.find(','); comma != std::string::npos; comma = cell.find(',', comma + 1)) {
      const bool after_zero = comma == 1 && cell.front() == '0';
      if (after_zero || std::min(cell.find_first_not_of("0123456789", comma + 1), cell.size()) != comma + 4)
        return false;
    }
    return true;
  };
  if (!std::ranges::all_of(cells, is_grouped)) return cells;
  for (auto& cell : cells) std::erase(cell, ',');
  return cells;
}

/// Numbers with many different values are a measurement; a few are codes.
bool is_measurement(const Cells& cells) {
  constexpr std::size_t most_codes = 12;
  const std::set<std::string_view> filled = [&] {
    std::set<std::string_view> distinct(cells.begin(), cells.end());
    for (const char* missing : {"", "NA", "N/A", "nan", "NaN", "null", "-"}) distinct.erase(missing);
    return distinct;
  }();
  return filled.size() > most_codes &&
         std::ranges::none_of(filled, [](auto cell) { return std::isnan(number_in(std::string(cell))); });
}

void add(Covariates& covariates, CovariateName name, const Cells& cells) {
  Covariate covariate{is_measurement(cells) ? Covariate::Kind::numeric : Covariate::Kind::categorical};
  std::map<std::string, int> numbers;
  for (const auto& cell : cells) {
    if (cell.empty() || covariate.kind == Covariate::Kind::numeric) {
      covariate.values.push_back(number_in(cell));
      continue;
    }
    const auto [place, is_new] = numbers.try_emplace(cell, numbers.size());
    if (is_new) name.categories.push_back(cell);
    covariate.values.push_back(place->second);
  }
  if (covariate.kind == Covariate::Kind::categorical && numbers.size() < 2) return;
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
    const Path& file = dataset.items[rows[index]].file;
    if (!file.empty()) failure_of([&] { facts[rows[index]] = read_image_facts(MappedFile(file).bytes()); });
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
        without_thousands_commas(
            cells_of(dataset.items, [&](const Item& item) { return tidy_spaces(item.cells[column]); })));
  }
  add(covariates, {"column", "split"},
      cells_of(dataset.items, [](const Item& item) { return std::string(to_string(item.split)); }));
  add_folders(covariates, dataset);
  add_image_facts(covariates, dataset, rows);
  return covariates;
}

}  // namespace fieldmark
