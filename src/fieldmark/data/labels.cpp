#include "fieldmark/data/labels.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <unordered_map>

#include "fieldmark/data/number.hpp"
#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

using Notes = std::vector<std::string>;

/// How many items use each spelling of a label.
using Spellings = std::map<std::string, int>;

/// In a set of handwritten letters, "A" and "a" are two classes.
bool is_one_letter(std::string_view label) {
  return std::ranges::count_if(label, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; }) == 1;
}

/// The same for "grey heron", "grey_heron" and "greyheron.", and for "1" and "1.0". A mark between digits or
/// a dash at either end means something, as in "1-12" and "B-".
std::string likeness_of(const std::string& key) {
  if (key.find_first_not_of("0123456789.") == std::string::npos && read_number(key).is_number())
    return fmt::format("{}", read_number(key).with_point);
  const std::string_view text = std::string_view(key).substr(0, key.find_last_not_of(".,;:!?") + 1);
  const auto is_digit = [&](std::size_t place) {
    return std::isdigit(static_cast<unsigned char>(text[place])) != 0;
  };
  std::string likeness;
  for (std::size_t place = 0; place < text.size(); ++place) {
    const bool is_joint = std::string_view(" _-.").find(text[place]) != std::string_view::npos && place > 0 &&
                          place + 1 < text.size() && !(is_digit(place - 1) && is_digit(place + 1));
    if (!is_joint) likeness += text[place];
  }
  return likeness.empty() ? key : likeness;
}

/// R and spreadsheets write these for an empty cell, but "NA" may be North America.
bool may_mean_no_label(const std::string& key) {
  return key.size() > 1 && key != "none" && is_missing_value(key);
}

void add_first(Notes& notes, Notes more) {
  constexpr std::size_t shown = 10;
  if (more.size() > shown + 1) {
    more[shown] = fmt::format("The same goes for {} more labels.", more.size() - shown);
    more.resize(shown + 1);
  }
  notes.insert(notes.end(), more.begin(), more.end());
}

/// `names` are by their keys.
Notes doubts_about(const std::map<std::string, std::string>& names) {
  Notes notes;
  std::unordered_map<std::string, std::string_view> first_names;
  for (const auto& [key, name] : names) {
    if (may_mean_no_label(key))
      notes.push_back(
          fmt::format(R"(The label "{}" is read as a class. If it means no label, leave it empty.)", name));
    if (const auto [first, is_new] = first_names.try_emplace(likeness_of(key), name); !is_new)
      notes.push_back(fmt::format(
          R"(The labels "{}" and "{}" are read as two classes. If they are one, spell them alike.)",
          first->second, name));
  }
  return notes;
}

}  // namespace

std::string label_key(const std::string& label) {
  const std::string usual = in_usual_width(label);
  return is_one_letter(usual) ? usual : folded(usual);
}

void unify_labels(Dataset& dataset) {
  std::unordered_map<std::string, int> counts;
  for (const Item& item : dataset.items) ++counts[item.label];
  std::map<std::string, Spellings> labels;
  for (const auto& [spelling, count] : counts) labels[label_key(spelling)][spelling] = count;
  std::map<std::string, std::string> names;
  std::unordered_map<std::string, std::string> changes;
  Notes notes;
  for (const auto& [key, spellings] : labels) {
    const std::string& name = names[key] =
        tidy_spaces(std::ranges::max_element(spellings, {}, &Spellings::value_type::second)->first);
    for (const auto& [spelling, count] : spellings) {
      if (spelling == name) continue;
      changes[spelling] = name;
      notes.push_back(fmt::format(R"(The label "{}" is read as "{}".)", valid_utf8(spelling), name));
    }
  }
  for (Item& item : dataset.items) {
    if (const auto change = changes.find(item.label); change != changes.end()) item.label = change->second;
  }
  add_first(dataset.notes, std::move(notes));
  add_first(dataset.notes, doubts_about(names));
}

}  // namespace fieldmark
