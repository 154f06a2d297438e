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

/// NaN if the cell is not a number. Only order matters to the test, so a decimal comma is read as a point.
double number_in(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  double number = unknown;
  const auto [end, failure] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
  return failure == std::errc() && end == cell.data() + cell.size() && std::isfinite(number) ? number
                                                                                             : unknown;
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

/// The name of the folder that holds the file, which is the same for train/cat and test/cat.
std::string folder_of(const Item& item) {
  return valid_utf8(Path(item.path).parent_path().filename().string());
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
        cells_of(dataset.items, [&](const Item& item) { return tidy_spaces(item.cells[column]); }));
  }
  add(covariates, {"column", "split"},
      cells_of(dataset.items, [](const Item& item) { return std::string(to_string(item.split)); }));
  add(covariates, {"folder", "folder"}, cells_of(dataset.items, folder_of));
  add_image_facts(covariates, dataset, rows);
  return covariates;
}

}  // namespace fieldmark
