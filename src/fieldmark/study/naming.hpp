#pragma once

#include <vector>

#include "fieldmark/marks/classifier.hpp"
#include "fieldmark/study/inputs.hpp"
#include "fieldmark/study/words.hpp"

namespace fieldmark {

/// Marks that tell each group of rows from the others, by the search and truth rules of the classes. A group
/// that no phrase fits has none. Any phrase separates groups that were cut from the same vectors, so here a
/// mark must win its slot far more often in its own group than in the others.
std::vector<std::vector<Mark>> name_groups(const std::vector<Rows>& groups, const Inputs& inputs,
                                           const Words& words);

}  // namespace fieldmark
