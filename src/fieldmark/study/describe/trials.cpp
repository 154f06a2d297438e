#include "fieldmark/study/describe/trials.hpp"

#include <algorithm>
#include <set>

#include "fieldmark/data/split.hpp"

namespace fieldmark {
namespace {

constexpr int fewest_to_hold_out = 12;  // Below this, a quarter is too few to judge a class by.
constexpr int folds = 5;
constexpr std::size_t small_set = 2000;
constexpr std::size_t class_limit = 5000;

void check_sizes(const Dataset& dataset, const std::vector<std::string>& names,
                 const std::vector<int>& sizes) {
  if (names.size() < 2) {
    throw Error(
        "{} has only the class \"{}\", and marks tell two or more classes apart. To look for groups within "
        "one class, use fieldmark subclasses",
        dataset.source.string(), names.at(0));
  }
  if (names.size() > class_limit) {
    throw Error("{} has {} classes; the limit is {}", dataset.source.string(), names.size(), class_limit);
  }
  if (std::ranges::count_if(sizes, [](int size) { return size >= fewest_to_learn; }) >= 2) return;
  const auto smallest = std::ranges::min_element(sizes) - sizes.begin();
  throw Error(
      "the class \"{}\" has too few images to learn from ({}). At least two classes need {} different "
      "training "
      "images each, and 20 or more is better; near-copies count once",
      names[smallest], sizes[smallest], fewest_to_learn);
}

/// For each class, how many individuals are not test images.
std::vector<int> learnable_sizes(const Inputs& inputs, const std::vector<Split>& splits) {
  std::vector<std::set<int>> individuals(inputs.classes.names.size());
  for (std::size_t row = 0; row < splits.size(); ++row) {
    if (splits[row] != Split::test) individuals[inputs.classes.labels[row]].insert(inputs.individuals[row]);
  }
  std::vector<int> sizes(individuals.size());
  std::ranges::transform(individuals, sizes.begin(),
                         [](const auto& set) { return static_cast<int>(set.size()); });
  return sizes;
}

/// No test images where the data names none and classes are too small to spare some: any class of a small
/// set, or most of a large one.
std::vector<Split> choose_splits(const Inputs& inputs) {
  std::vector<Item> items = inputs.dataset.items;
  std::vector<Split> all_training(items.size(), Split::train);
  const std::vector<int> sizes = learnable_sizes(inputs, all_training);
  const auto is_small = [](int size) { return size >= fewest_to_learn && size < fewest_to_hold_out; };
  const auto is_held_out = [](const Item& item) {
    return item.split == Split::val || item.split == Split::test;
  };
  if (std::ranges::none_of(items, is_held_out) &&
      std::ranges::count_if(sizes, is_small) > (items.size() <= small_set ? 0 : std::ssize(sizes) / 2)) {
    return all_training;
  }
  assign_splits(items, inputs.individuals, inputs.seed);
  std::vector<Split> splits(items.size());
  std::ranges::transform(items, splits.begin(), &Item::split);
  return splits;
}

std::vector<Trial> cross_validation(const Inputs& inputs, const TrialPlan& plan) {
  const std::vector<int> fold_of = deal_folds(plan.examples(plan.learning, inputs), folds, inputs.seed);
  std::vector<Trial> trials(folds);
  for (int fold = 0; fold < folds; ++fold) {
    for (std::size_t index = 0; index < fold_of.size(); ++index) {
      (fold_of[index] == fold ? trials[fold].judged : trials[fold].learning).push_back(plan.learning[index]);
    }
  }
  return trials;
}

/// The search's time and memory grow with images × classes, so each class gives it a sample: different
/// individuals first, then their other rows.
Rows capped(const Rows& rows, const TrialPlan& plan, const Inputs& inputs) {
  const std::size_t classes = plan.names.size();
  std::vector<std::size_t> room(
      classes, std::clamp<std::size_t>(20'000'000 / (classes * classes), fewest_to_learn + 1, 2000));
  std::vector<bool> taken(plan.labels.size());
  std::set<std::pair<int, int>> seen;
  for (const bool new_only : {true, false}) {
    for (const int row : rows) {
      if (taken[row] || room[plan.labels[row]] == 0) continue;
      if (!seen.emplace(plan.labels[row], inputs.individuals[row]).second && new_only) continue;
      --room[plan.labels[row]];
      taken[row] = true;
    }
  }
  Rows kept = rows;
  std::erase_if(kept, [&](int row) { return !taken[row]; });
  return kept;
}

}  // namespace

TrialLesson TrialPlan::lesson(const Rows& rows, const Inputs& inputs) const {
  return {take_rows(inputs.embedded(), rows), examples(rows, inputs), inputs.senses(rows)};
}

void check_learnable(const Dataset& dataset) {
  const Classes classes = classes_of(dataset.items);
  std::vector<int> sizes(classes.names.size());
  for (std::size_t row = 0; row < dataset.items.size(); ++row) {
    if (dataset.items[row].split != Split::test) ++sizes[classes.labels[row]];
  }
  check_sizes(dataset, classes.names, sizes);
}

TrialPlan plan_trials(const Inputs& inputs) { return plan_trials(inputs, choose_splits(inputs)); }

TrialPlan plan_trials(const Inputs& inputs, std::vector<Split> splits) {
  TrialPlan plan{.splits = std::move(splits)};
  const std::vector<int> sizes = learnable_sizes(inputs, plan.splits);
  check_sizes(inputs.dataset, inputs.classes.names, sizes);
  std::vector<int> numbers;
  for (std::size_t label = 0; label < sizes.size(); ++label) {
    const bool learnable = sizes[label] >= fewest_to_learn;
    numbers.push_back(learnable ? static_cast<int>(plan.names.size()) : -1);
    (learnable ? plan.names : plan.left_out).push_back(inputs.classes.names[label]);
  }
  plan.labels = take(numbers, inputs.classes.labels);

  Rows tests;
  for (const int row : inputs.in_hash_order(all_rows(plan.labels.size()))) {
    if (plan.labels[row] >= 0) (plan.splits[row] == Split::test ? tests : plan.learning).push_back(row);
  }
  plan.trials = tests.empty() ? cross_validation(inputs, plan) : std::vector{Trial{plan.learning, tests}};
  plan.learning = capped(plan.learning, plan, inputs);
  for (Trial& trial : plan.trials) trial.learning = capped(trial.learning, plan, inputs);
  return plan;
}

}  // namespace fieldmark
