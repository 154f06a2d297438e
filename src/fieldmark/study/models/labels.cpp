#include "fieldmark/study/models/labels.hpp"

#include <algorithm>

#include "fieldmark/data/text.hpp"
#include "fieldmark/model/class_order.hpp"
#include "fieldmark/model/word_lists.hpp"

namespace fieldmark {
namespace {

Classes labelled_classes(const std::vector<Item>& items) {
  Classes classes = classes_of(items);
  if (classes.names.empty() || !classes.names.front().empty()) return classes;
  classes.names.erase(classes.names.begin());
  for (int& label : classes.labels) --label;
  return classes;
}

std::vector<std::string> ordered_names(const std::string& order, const std::vector<std::string>& classes,
                                       int outputs) {
  if (order == "sorted") return classes;
  if (order == "natural") return in_natural_order(classes);
  std::error_code absent;
  const bool is_list = order.find(',') != std::string::npos && !std::filesystem::exists(order, absent);
  std::vector<std::string> names = is_list ? split_at(order, ',') : read_lines(order);
  for (std::string& name : names) name = tidy_spaces(name);
  while (std::ssize(names) > outputs && names.back().empty()) names.pop_back();
  return names;
}

}  // namespace

std::vector<std::string> LabelMatch::unmatched() const {
  std::vector<std::string> names;
  for (std::size_t label = 0; label < outputs.size(); ++label) {
    if (outputs[label] < 0) names.push_back(classes.names[label]);
  }
  return names;
}

LabelMatch match_labels(const std::vector<Item>& items, const Predictor& classifier,
                        const std::string& order) {
  LabelMatch match{labelled_classes(items)};
  const std::vector<std::string>& classes = match.classes.names;
  const int count = classifier.class_count();
  const auto use = [&](std::vector<std::string> names) {
    match.outputs = match_outputs(classes, names);
    match.output_names = std::move(names);
  };
  if (!order.empty()) {
    use(ordered_names(order, classes, count));
    if (std::ssize(match.output_names) != count)
      throw UsageError("--class-order gives {} classes, but the model has {} outputs",
                       match.output_names.size(), count);
    if (match.is_void())
      throw UsageError("--class-order names none of the data's classes: {}", first_few(classes, 10));
    for (int output = 0; output < count; ++output) {
      if (match.output_names[output].empty()) match.output_names[output] = fmt::format("output {}", output);
    }
    return match;
  }
  use(classifier.class_names());
  // Numbers that match no label were most likely given to the labels in their order, as LabelEncoder does.
  const auto is_number = [](const std::string& name) { return spelled_number(name).has_value(); };
  if (match.output_names.empty() || (match.is_void() && std::ranges::all_of(match.output_names, is_number)))
    use(assumed_output_names(classes, count));
  return match;
}

}  // namespace fieldmark
