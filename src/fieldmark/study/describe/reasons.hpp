#pragma once

#include <span>

#include "fieldmark/base/json.hpp"
#include "fieldmark/marks/classifier.hpp"
#include "fieldmark/study/describe/trials.hpp"

namespace fieldmark {

/// Adds to the result of `describe`, which has its "classes" and "evaluation":
/// - "reasons": why each image that those name got its class, and not the runner-up or its own label;
/// - to each mark, "against": how well it tells its class from each of the others.
/// `folds` has the classifier of each trial of a cross-validation, and is not read otherwise.
void add_reasons(Json& result, const Inputs& inputs, const TrialPlan& plan, const Classifier& kept,
                 std::span<const Classifier> folds);

}  // namespace fieldmark
