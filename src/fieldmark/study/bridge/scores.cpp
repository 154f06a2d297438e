#include "fieldmark/study/bridge/scores.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fieldmark/data/table.hpp"
#include "fieldmark/store/format.hpp"

namespace fieldmark {
namespace {

// With two groups of one size, this is about 85% of the images on the right side.
constexpr double found_again = 0.5;
constexpr std::size_t most_named = 6;

std::vector<Json> entries_of(const Json& pairs, const Json& recipe) {
  std::vector<Json> entries;
  std::ranges::copy_if(pairs, std::back_inserter(entries),
                       [&](const Json& entry) { return entry["recipe"] == recipe; });
  return entries;
}

double ari_of(const Json& entry) { return entry["ari"].get<double>(); }
bool is_found(const Json& entry) { return entry["verdict"] == "splits" && ari_of(entry) >= found_again; }

std::string misses_note(std::vector<Json> entries) {
  std::erase_if(entries, is_found);
  std::ranges::stable_sort(entries, {}, ari_of);
  std::vector<std::string> names;
  for (const Json& entry : std::span(entries).first(std::min(entries.size(), most_named))) {
    names.push_back(fmt::format("{} + {}{}", entry["a"].get<std::string>(), entry["b"].get<std::string>(),
                                entry["verdict"] == "unsure" ? " (unsure)" : ""));
  }
  return fmt::format(
      "It missed {}{}. Subclasses as alike as these could go unseen in this data.", fmt::join(names, ", "),
      entries.size() > most_named ? fmt::format(" and {} more", entries.size() - most_named) : "");
}

}  // namespace

std::string pairs_csv(const Json& pairs) {
  Table table{
      .columns = {"a", "b", "recipe", "ari", "rank", "verdict", "groups", "others_split", "model_accuracy"}};
  for (const Json& entry : pairs) {
    auto& row = table.rows.emplace_back();
    for (const std::string& column : table.columns)
      row.push_back(entry[column].is_string() ? entry[column].get<std::string>() : entry[column].dump());
  }
  return to_csv(table);
}

Json recipe_totals(const Json& pairs) {
  Json totals = Json::array();
  for (const Json& first : pairs) {
    if (std::ranges::any_of(totals, [&](const Json& total) { return total["name"] == first["recipe"]; }))
      continue;
    const std::vector<Json> entries = entries_of(pairs, first["recipe"]);
    double ari = 0;
    int others_split = 0;
    for (const Json& entry : entries) {
      ari += ari_of(entry);
      others_split += entry["others_split"].get<int>();
    }
    totals.push_back({{"name", first["recipe"]},
                      {"mean_ari", figure(ari / static_cast<double>(entries.size()))},
                      {"ranked_first",
                       std::ranges::count_if(entries, [](const Json& entry) { return entry["rank"] == 1; })},
                      {"found", std::ranges::count_if(entries, is_found)},
                      {"others_split", others_split},
                      {"pairs", entries.size()}});
  }
  return totals;
}

std::vector<std::string> detection_notes(const Json& pairs) {
  const std::vector<Json> entries = entries_of(pairs, "default");
  if (entries.empty()) return {};
  const auto found = std::ranges::count_if(entries, is_found);
  std::vector<std::string> notes{fmt::format(
      "From the model's explanations, the default method found both classes again in {} of {} merged pairs.",
      found, entries.size())};
  if (found < std::ssize(entries)) notes.push_back(misses_note(entries));
  notes.emplace_back("A merged class is an easy case: real subclasses are often rarer and more alike.");
  return notes;
}

}  // namespace fieldmark
