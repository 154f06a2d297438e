#pragma once

#include "fieldmark/study/description.hpp"

namespace fieldmark {

/// Accuracy, controls, margin and confusions, and `warnings`: in sentences, where they should be a worry.
Json evaluate(const Inputs& inputs, const Description& description);

}  // namespace fieldmark
