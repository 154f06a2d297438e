#pragma once

#include "fieldmark/marks/accuracy.hpp"
#include "fieldmark/study/describe/description.hpp"

namespace fieldmark {

/// `value`, `low` and `high`.
Json estimate_json(const Estimate& estimate);

/// The balanced accuracy of guessing, on the classes that `judged` has.
double chance_accuracy(const Examples& judged);

/// Accuracy, controls, margin and confusions, and `warnings`: in sentences, where they should be a worry.
Json evaluate(const Inputs& inputs, const Description& description);

}  // namespace fieldmark
