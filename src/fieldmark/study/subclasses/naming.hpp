#pragma once

#include <vector>

#include "fieldmark/marks/search.hpp"
#include "fieldmark/study/describe/words.hpp"
#include "fieldmark/study/inputs/inputs.hpp"

namespace fieldmark {

/// Marks that tell each of two or more groups of rows from the others, by the search and truth rules of the
/// classes, and the context that gives a group away. A group that no phrase fits has no marks. Any phrase
/// separates groups that were cut from the same vectors, so here a mark must win its slot far more often in
/// its own group than in the others.
FoundMarks name_groups(const std::vector<Rows>& groups, const Inputs& inputs, const Words& words);

}  // namespace fieldmark
