#include "fieldmark/study/compare/descriptions.hpp"

#include <algorithm>

#include "fieldmark/data/table.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/marks/baseline_wording.hpp"

namespace fieldmark {

DescriptionFile::DescriptionFile(const Path& file) : file_(file) {
  constexpr std::size_t row_limit = 50'000;
  if (file.empty()) return;
  const Table table = read_table(file, {"label", "description", "name"});
  const auto labels = table.find_like({"label", "class"});
  const auto descriptions = table.find_like({"description", "descriptions"});
  const auto names = table.find_like({"name"});
  if (labels.size() != 1 || descriptions.size() > 1 || (descriptions.empty() && names.empty()))
    throw Error(R"({} needs a column named "label", and one named "description" or "name")", file.string());
  if (table.rows.size() > row_limit)
    throw Error("{} has {} rows; the limit is {}", file.string(), table.rows.size(), row_limit);
  describes_ = !descriptions.empty();
  for (const auto& row : table.rows) {
    Entry& entry = entries_[tidy_spaces(row[labels[0]])];
    if (!names.empty() && entry.name.empty()) entry.name = composed(row[names[0]]);
    const std::string text = describes_ ? composed(row[descriptions[0]]) : "";
    if (!text.empty() && std::ranges::count(entry.descriptions, text) == 0)
      entry.descriptions.push_back(text);
  }
}

std::vector<DescriptionFile::Entry> DescriptionFile::entries(const std::vector<std::string>& labels) const {
  std::map<std::string, Entry> by_key;
  for (const auto& [label, entry] : entries_) by_key.try_emplace(name_key(label), entry);
  const std::vector<std::string> spoken = spoken_names(labels);
  std::vector<Entry> found;
  found.reserve(labels.size());
  for (std::size_t index = 0; index < labels.size(); ++index) {
    const std::string key = name_key(labels[index]);
    found.push_back(entries_.contains(labels[index])
                        ? entries_.at(labels[index])
                        : by_key[by_key.contains(key) ? key : name_key(spoken[index])]);
    if (found.back().name.empty()) found.back().name = spoken[index];
  }
  return found;
}

std::vector<std::string> DescriptionFile::names(const std::vector<std::string>& labels) const {
  std::vector<std::string> names(labels.size());
  std::ranges::transform(entries(labels), names.begin(), &Entry::name);
  return names;
}

std::vector<PhraseList> DescriptionFile::descriptions(const std::vector<std::string>& labels) const {
  if (!describes_) return {};
  std::vector<PhraseList> lists(labels.size());
  std::ranges::transform(entries(labels), lists.begin(), &Entry::descriptions);
  if (const auto missing = std::ranges::find(lists, PhraseList()); missing != lists.end())
    throw Error("{} has no description of the class \"{}\"", file_.string(), labels[missing - lists.begin()]);
  return lists;
}

}  // namespace fieldmark
