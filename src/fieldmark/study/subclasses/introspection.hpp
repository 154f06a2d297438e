#pragma once

#include "fieldmark/study/inputs/inputs.hpp"
#include "fieldmark/study/subclasses/clustering.hpp"

namespace fieldmark {

/// Adds to the result of `subclasses` what the job's model makes of its groups: accuracy on each, whether it
/// treats them differently, and heat maps. `offered` has unsure splits as if they were taken.
void add_introspection(Json& result, const Inputs& inputs, const ModelSummary& model,
                       const Subclasses& offered, std::span<const int> targets);

}  // namespace fieldmark
