#include "fieldmark/marks/baseline_wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {
namespace {

bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }

/// What follows a number such as "001." or ImageNet's "n01440764_", if that is a word; else "".
std::string_view after_number(std::string_view label) {
  const std::size_t start = label.starts_with('n') ? 1 : 0;
  const std::size_t end = label.find_first_not_of("0123456789", start);
  const std::size_t word = label.find_first_not_of("._- ", end);
  if (end == start || word == end || word == std::string_view::npos) return {};
  return label[word] >= '0' && label[word] <= '9' ? "" : label.substr(word);
}

/// Underscores, slashes and the humps of CamelCase become single spaces.
std::string spaced(std::string_view label) {
  std::string words;
  for (std::size_t place = 0; place < label.size(); ++place) {
    const bool is_gap = label[place] == '_' || label[place] == '/' || label[place] == ' ';
    const bool is_hump =
        place > 1 && is_upper(label[place]) && is_lower(label[place - 1]) && is_lower(label[place - 2]);
    if ((is_gap || is_hump) && !words.empty() && !words.ends_with(' ')) words += ' ';
    if (!is_gap) words += label[place];
  }
  if (words.ends_with(' ')) words.pop_back();
  return words.empty() ? std::string(label) : words;
}

/// A description that starts with a verb needs no other.
std::string predicate(const std::string& attribute) {
  for (const char* start : {"has ", "is ", "can ", "may ", "often ", "usually ", "typically "}) {
    if (attribute.starts_with(start)) return attribute;
  }
  return "has " + attribute;
}

std::string of_kind(const std::string& name, const std::string& subject) {
  return fmt::format("{}, a kind of {}", name,
                     subject.starts_with("a ") || subject.starts_with("an ")
                         ? subject.substr(subject.find(' ') + 1)
                         : subject);
}

template <typename Reword>
std::vector<PhraseList> reworded(std::vector<PhraseList> lists, const Reword& reword) {
  for (std::size_t label = 0; label < lists.size(); ++label) {
    for (std::string& phrase : lists[label]) phrase = reword(label, phrase);
  }
  return lists;
}

}  // namespace

std::vector<std::string> spoken_names(const std::vector<std::string>& labels) {
  std::set<std::string_view> unnumbered;
  for (const std::string& label : labels) unnumbered.insert(after_number(label));
  const bool numbered = unnumbered.size() == labels.size() && !unnumbered.contains("");
  std::vector<std::string> names;
  names.reserve(labels.size());
  for (const std::string& label : labels) names.push_back(spaced(numbered ? after_number(label) : label));
  return names;
}

BaselineWordings name_wordings(const std::vector<std::string>& names, const std::string& subject) {
  std::vector<PhraseList> bare;
  bare.reserve(names.size());
  for (const std::string& name : names) bare.push_back({name});
  // A class may be a kind of the subject, as a species is, or a state of it, as a disease is.
  return {bare, reworded(bare, [&](auto /*label*/, const auto& name) { return of_kind(name, subject); }),
          reworded(bare, [&](auto /*label*/, const auto& name) { return subject + " with " + name; })};
}

BaselineWordings attribute_wordings(const std::vector<PhraseList>& attributes, const std::string& subject) {
  return {attributes, reworded(attributes, [&](auto /*label*/, const auto& attribute) {
            return subject + " that " + predicate(attribute);
          })};
}

BaselineWordings description_wordings(const std::vector<std::string>& names,
                                      const std::vector<PhraseList>& attributes, const std::string& subject) {
  return {reworded(attributes,
                   [&](auto label, const auto& attribute) {
                     return names[label] + ", which " + predicate(attribute);
                   }),
          reworded(attributes, [&](auto label, const auto& attribute) {
            return of_kind(names[label], subject) + ", which " + predicate(attribute);
          })};
}

std::vector<PhraseList> best_wording(const BaselineWordings& wordings, const EmbedPhrases& embed,
                                     const MatrixView& vectors, const Examples& examples) {
  std::vector<double> rights;
  rights.reserve(wordings.size());
  for (const auto& lists : wordings) {
    const auto predicted =
        winners(class_scores(plain_mean_classifier(lists, embed, vectors, examples, 1), vectors));
    double& right = rights.emplace_back();
    for (int row = 0; row < examples.size(); ++row)
      right += predicted[row] == examples.labels[row] ? examples.weights[row] : 0;
  }
  return wordings[std::ranges::max_element(rights) - rights.begin()];
}

}  // namespace fieldmark
