#include "fieldmark/model/class_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "fieldmark/data/text.hpp"
#include "fieldmark/model/word_lists.hpp"

namespace fieldmark {
namespace {

/// Lower case, with each run of digits padded to one length.
std::string natural_key(const std::string& name) {
  constexpr std::string_view digits = "0123456789";
  const std::string text = folded(name);
  std::string key;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_not_of(digits, start), text.size());
    key += end == start ? text.substr(start, 1) : fmt::format("{:0>20}", text.substr(start, end - start));
    start = std::max(end, start + 1);
  }
  return key;
}

bool is_output_number(const std::string& name, int outputs) {
  const auto number = spelled_number(name);
  return number && *number >= 0 && *number < outputs && *number == std::floor(*number);
}

/// "1.0" and "01" are the class 1, as pandas or a spreadsheet may write it.
std::string loose_key(const std::string& name) {
  const auto number = spelled_number(name);
  return number ? fmt::format("{}", *number) : name_key(name);
}

std::string first_word(const std::string& name) { return loose_key(name.substr(0, name.find(' '))); }

std::string after_first_word(const std::string& name) {
  const std::string rest = name.substr(name.find(' ') + 1);
  return loose_key(rest.substr(0, rest.find(',')));
}

}  // namespace

bool is_backbone(int outputs, std::size_t classes) {
  constexpr int fewest_outputs = 100;
  return outputs >= fewest_outputs && static_cast<std::size_t>(outputs) > 2 * classes;
}

std::vector<std::string> in_natural_order(std::span<const std::string> classes) {
  std::vector<std::string> names(classes.begin(), classes.end());
  if (std::ranges::all_of(names, [](const std::string& name) { return spelled_number(name).has_value(); })) {
    std::ranges::stable_sort(names, {}, spelled_number);
  } else {
    std::ranges::stable_sort(names, {}, natural_key);
  }
  return names;
}

std::vector<std::string> assumed_output_names(std::span<const std::string> classes, int outputs) {
  const auto is_number = [](const std::string& name) { return spelled_number(name).has_value(); };
  if (std::ssize(classes) == outputs) {
    if (std::ranges::all_of(classes, is_number)) return in_natural_order(classes);
    return {classes.begin(), classes.end()};
  }
  const auto all_below = [&](int limit) {
    return std::ranges::all_of(classes,
                               [&](const std::string& name) { return is_output_number(name, limit); });
  };
  // Classes 0 to 9, or 1 to 10, are a task of their own, and not the first ten of a thousand.
  const bool is_own_task =
      is_backbone(outputs, classes.size()) && all_below(static_cast<int>(classes.size()) + 1);
  const bool are_outputs = all_below(outputs) && !is_own_task;
  std::vector<std::string> names(outputs);
  for (int output = 0; output < outputs; ++output)
    names[output] = fmt::format("{}{}", are_outputs ? "" : "output ", output);
  return names;
}

std::vector<int> match_outputs(std::span<const std::string> classes,
                               std::span<const std::string> output_names) {
  std::vector<int> outputs(classes.size(), -1);
  std::vector<bool> is_taken(output_names.size());
  const auto match_by = [&](const auto& class_key, const auto& output_key) {
    std::multimap<std::string, int> free;
    for (int output = 0; output < std::ssize(output_names); ++output) {
      if (!is_taken[output] && !output_names[output].empty())
        free.emplace(output_key(output_names[output]), output);
    }
    for (std::size_t index = 0; index < classes.size(); ++index) {
      const std::string& key = class_key(classes[index]);
      if (outputs[index] >= 0 || free.count(key) != 1) continue;
      outputs[index] = free.extract(key).mapped();
      is_taken[outputs[index]] = true;
    }
  };
  match_by(std::identity(), std::identity());
  match_by(loose_key, loose_key);
  match_by(loose_key, first_word);
  // A number after a word, as in "output 3", is not a name.
  match_by([](const std::string& name) { return spelled_number(name) ? "" : loose_key(name); },
           after_first_word);
  return outputs;
}

}  // namespace fieldmark
