#pragma once

#include <string>
#include <vector>

#include "fieldmark/study/inputs/inputs.hpp"

namespace fieldmark {

/// The fewest different training images that a class needs; a fold of them leaves three.
inline constexpr int fewest_to_learn = 4;

/// Rows to learn from, and rows on which the result is judged.
struct Trial {
  Rows learning;
  Rows judged;
};

/// Some rows, as the searches and the controls take them.
struct TrialLesson {
  Matrix vectors;
  Examples examples;
  Senses senses;
};

/// How `describe` keeps what it learns from apart from what it is judged on.
struct TrialPlan {
  std::vector<std::string> names;     ///< The classes that are large enough to learn.
  std::vector<std::string> left_out;  ///< The others.
  std::vector<int> labels;            ///< For each item, into `names`; -1 if its class is left out.
  std::vector<Split> splits;          ///< For each item.
  Rows learning;                      ///< For the classifier that is kept.

  /// One that learns from `learning` and is judged on the test images, or the folds of a cross-validation.
  std::vector<Trial> trials;

  [[nodiscard]] bool cross_validated() const { return trials.size() > 1; }
  [[nodiscard]] Examples examples(const Rows& rows, const Inputs& inputs) const {
    return {take(labels, rows), take(inputs.individuals, rows), static_cast<int>(names.size())};
  }
  [[nodiscard]] TrialLesson lesson(const Rows& rows, const Inputs& inputs) const;
};

/// Stops a job whose data could never give a classifier, before any image is encoded.
void check_learnable(const Dataset& dataset);

TrialPlan plan_trials(const Inputs& inputs);

/// The same with a split given for each item.
TrialPlan plan_trials(const Inputs& inputs, std::vector<Split> splits);

}  // namespace fieldmark
