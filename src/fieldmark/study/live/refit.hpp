#pragma once

#include <string>
#include <vector>

#include "fieldmark/marks/accuracy.hpp"
#include "fieldmark/marks/classifier.hpp"
#include "fieldmark/study/describe/trials.hpp"

namespace fieldmark {

/// A phrase that one class may add to its marks.
struct OfferedMark {
  int label = 0;
  std::string slot;  ///< It can replace the class's mark of this slot, but not join it.
  RowVector vector;
};

/// On the judged images.
struct RefitEffect {
  Estimate before;
  Estimate after;
  Estimate gain;            ///< On the same resamples.
  std::vector<int> takers;  ///< The classes that took their offer, in most trials.
};

/// Chooses each class's marks and weights again on the learning rows: from `marks`, by the plan's labels, and
/// then from those and the offers. The two differ in nothing else.
RefitEffect refit_with(const std::vector<OfferedMark>& offers, const std::vector<std::vector<Mark>>& marks,
                       const Inputs& inputs, const TrialPlan& plan);

}  // namespace fieldmark
