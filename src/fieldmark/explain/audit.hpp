#pragma once

#include <string>

#include "fieldmark/explain/backward.hpp"

namespace fieldmark {

/// Describes the node of a simplified model that loses the most relevance, on the way from logit `target` of
/// one input back to `end`. Where multipliers stop being finite, it is the node at which they do.
std::string leakiest_node(const ov::Model& model, const BackwardRules& rules, const Node& end,
                          const MatrixView& input, int target, const MatrixView& references);

}  // namespace fieldmark
