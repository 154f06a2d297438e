#pragma once

#include <functional>
#include <vector>

#include "fieldmark/marks/examples.hpp"

namespace fieldmark {

/// A phrase that one class may take as a mark.
struct Candidate {
  int phrase = 0;
  float merit = 1;  ///< From 0 to 1. Of two candidates that help alike, the one with more merit is taken.
};

/// The marks of one class. Its score is bias + the sum of weight × cosine.
struct Selected {
  std::vector<int> phrases;
  std::vector<float> weights;  ///< All positive.
  float bias = 0;
};

struct SelectionRules {
  int marks = 6;
  std::vector<std::vector<Candidate>> candidates;  ///< For each class.
  std::function<bool(int, int)> clash;             ///< Whether two phrases cannot be marks of one class.
};

/// Chooses each class's marks and their weights. `scores` has a row per phrase and a column per example.
/// Marks are added and swapped for as long as that lowers the leave-one-out loss. `report` is told the share
/// of the work that is done.
std::vector<Selected> select_marks(
    Matrix scores, const Examples& examples, const SelectionRules& rules,
    const std::function<void(double)>& report = [](double) {});

/// A row per class and a column per column of `scores`.
Matrix class_scores(const std::vector<Selected>& classes, const Matrix& scores);

}  // namespace fieldmark
