#include "fieldmark/model/agreement.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "fieldmark/model/class_order.hpp"

namespace fieldmark {
namespace {

/// Pairs each class with a different output, the commonest pairs first, from every input but each `folds`th
/// from `left_out` on. A class that finds none keeps its own if that is free.
std::vector<int> learn_outputs(const Answers& answers, std::span<const int> given, int left_out, int folds) {
  std::map<std::pair<int, int>, int> counts;
  for (int index = 0; index < std::ssize(answers.classes); ++index) {
    if (index % folds != left_out) ++counts[{answers.classes[index], answers.predicted[index]}];
  }
  for (int label = 0; label < std::ssize(given); ++label) counts.try_emplace({label, given[label]}, 0);
  std::vector<std::pair<std::pair<int, int>, int>> pairs(counts.begin(), counts.end());
  std::ranges::stable_sort(pairs, std::greater(), [&](const auto& pair) {
    return std::pair(pair.second, given[pair.first.first] == pair.first.second);
  });
  std::vector<int> outputs(given.size(), -1);
  std::set<int> taken{-1};
  for (const auto& [pair, count] : pairs) {
    if (outputs[pair.first] < 0 && taken.insert(pair.second).second) outputs[pair.first] = pair.second;
  }
  return outputs;
}

/// Any pairing fits the inputs that it was learnt from, so each input is judged by one learnt without it.
std::vector<bool> right_when_learnt(const Answers& answers, std::span<const int> given) {
  constexpr int folds = 5;
  std::vector<bool> right(answers.classes.size());
  for (int fold = 0; fold < folds; ++fold) {
    const std::vector<bool> all = answers.right_under(learn_outputs(answers, given, fold, folds));
    for (std::size_t index = fold; index < right.size(); index += folds) right[index] = all[index];
  }
  return right;
}

/// Whether two or more classes move, and their inputs go from nearly all wrong to mostly right.
bool mends_moved_classes(const Answers& answers, std::span<const int> given, std::span<const int> outputs,
                         const std::vector<bool>& right) {
  const std::vector<bool> right_as_given = answers.right_under(given);
  std::vector<bool> before;
  std::vector<bool> after;
  std::set<int> moved;
  for (std::size_t index = 0; index < right.size(); ++index) {
    const int label = answers.classes[index];
    if (outputs[label] == given[label]) continue;
    moved.insert(label);
    before.push_back(right_as_given[index]);
    after.push_back(right[index]);
  }
  const double needed = std::max(0.5, 2 * share_right(before));
  return moved.size() >= 2 && share_right(after) >= needed && is_clear_gain(before, after);
}

std::vector<std::vector<int>> usual_orders(std::span<const std::string> classes, int output_count) {
  std::vector<std::vector<int>> orders;
  for (const int shift : {0, 1}) {
    if (std::ssize(classes) + shift != output_count) continue;
    for (std::vector<int> order :
         {match_outputs(classes, classes), match_outputs(classes, in_natural_order(classes))}) {
      for (int& output : order) output += shift;
      orders.push_back(std::move(order));
    }
  }
  return orders;
}

}  // namespace

std::vector<bool> Answers::right_under(std::span<const int> outputs) const {
  std::vector<bool> right(classes.size());
  for (std::size_t index = 0; index < classes.size(); ++index)
    right[index] = outputs[classes[index]] == predicted[index];
  return right;
}

double share_right(const std::vector<bool>& right) {
  return right.empty() ? 0 : static_cast<double>(std::ranges::count(right, true)) / std::ssize(right);
}

bool is_clear_gain(const std::vector<bool>& before, const std::vector<bool>& after) {
  int wins = 0;
  int losses = 0;
  for (std::size_t index = 0; index < before.size(); ++index) {
    wins += after[index] && !before[index] ? 1 : 0;
    losses += before[index] && !after[index] ? 1 : 0;
  }
  // A sign test at three standard deviations, since several alternatives are tried.
  constexpr double least_gain = 0.05;
  return wins - losses > 3 * std::sqrt(wins + losses) && wins - losses >= least_gain * std::ssize(before);
}

bool is_near_chance(const Answers& answers, std::span<const int> outputs) {
  constexpr std::size_t fewest = 20;
  constexpr double least_kappa = 0.1;
  if (answers.classes.size() < fewest) return false;
  std::map<int, double> shares;
  for (const int output : answers.predicted) shares[output] += 1.0 / std::ssize(answers.predicted);
  double chance = 0;
  for (const int label : answers.classes) chance += shares[outputs[label]] / std::ssize(answers.classes);
  const double accuracy = share_right(answers.right_under(outputs));
  // With one class, any answers agree with the labels as often as chance has them do.
  const bool is_one_class =
      std::ranges::count(answers.classes, answers.classes[0]) == std::ssize(answers.classes);
  return is_one_class ? accuracy < least_kappa : accuracy - chance < least_kappa * (1 - chance);
}

std::optional<std::vector<int>> better_outputs(const Answers& answers, std::span<const std::string> classes,
                                               std::span<const int> outputs, int output_count) {
  const std::vector<bool> right = right_when_learnt(answers, outputs);
  for (std::vector<int>& order : usual_orders(classes, output_count)) {
    const std::vector<bool> right_in_order = answers.right_under(order);
    if (mends_moved_classes(answers, outputs, order, right_in_order) && !is_clear_gain(right_in_order, right))
      return std::move(order);
  }
  std::vector<int> learnt = learn_outputs(answers, outputs, -1, 1);
  if (mends_moved_classes(answers, outputs, learnt, right)) return learnt;
  return std::nullopt;
}

}  // namespace fieldmark
