#include "fieldmark/study/bridge/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fieldmark/data/text.hpp"
#include "fieldmark/study/inputs/class_lists.hpp"

namespace fieldmark {
namespace {

constexpr std::size_t most_pairs = 5000;

BridgeRecipe recipe_named(const std::string& name) {
  for (const std::string cluster : {"default", "paper", "mixture"}) {
    if (name == cluster) return {name, cluster, "explanations"};
    for (const std::string view : {"pixels", "activations"}) {
      if (name == fmt::format("{}-{}", cluster, view)) return {name, cluster, view};
    }
  }
  throw UsageError(
      "--recipes names \"{}\"; a recipe is default, paper or mixture, alone or with -pixels or -activations",
      name);
}

std::vector<ClassPair> all_pairs(int count) {
  if (const auto pairs = static_cast<std::size_t>(count) * (count - 1) / 2; pairs > most_pairs)
    throw Error("{} classes make {} pairs, and the limit is {}; name some with --pairs", count, pairs,
                most_pairs);
  std::vector<ClassPair> pairs;
  for (int first = 0; first < count; ++first) {
    for (int second = first + 1; second < count; ++second) pairs.emplace_back(first, second);
  }
  return pairs;
}

}  // namespace

std::vector<BridgeRecipe> recipes_named(const std::string& list) {
  std::vector<BridgeRecipe> recipes;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    const std::string name = tidy_spaces(list.substr(start, end - start));
    if (std::ranges::count(recipes, name, &BridgeRecipe::name) == 0) recipes.push_back(recipe_named(name));
    start = end + 1;
  }
  return recipes;
}

std::vector<ClassPair> pairs_named(const std::string& list, const std::vector<std::string>& names) {
  if (list.empty()) return all_pairs(static_cast<int>(names.size()));
  std::vector<ClassPair> pairs;
  for (std::string_view rest = list; !rest.empty();) {
    if (rest.find(':') == std::string_view::npos)
      throw UsageError("--pairs has \"{}\", but takes two classes a pair, as in cat:dog,1:8", rest);
    const int one = take_class(rest, ':', names, "--pairs");
    const int other = take_class(rest, ',', names, "--pairs");
    if (one == other) throw UsageError("--pairs would merge \"{}\" with itself", names[one]);
    const ClassPair pair = std::minmax(one, other);
    if (std::ranges::count(pairs, pair) == 0) pairs.push_back(pair);
  }
  return pairs;
}

Classes merged_classes(const Classes& classes, ClassPair pair) {
  Classes merged = classes;
  merged.names[pair.first] += " + " + classes.names[pair.second];
  merged.names.erase(merged.names.begin() + pair.second);
  for (int& label : merged.labels)
    label = label == pair.second ? pair.first : label - (label > pair.second ? 1 : 0);
  return merged;
}

}  // namespace fieldmark
