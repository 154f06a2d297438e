#pragma once

#include <string>
#include <vector>

#include "fieldmark/marks/adviser.hpp"
#include "fieldmark/marks/population.hpp"
#include "fieldmark/marks/subject.hpp"

namespace fieldmark {

// The two mutators of the paper's search. Each gives up to `mutants` lists for a lineage.

/// Shows a language model the lineage, and asks for a better list. `subject` may be "".
ListMutator llm_mutator(Adviser& adviser, const std::string& subject, int mutants);

/// Changes a phrase or two of one of the better lists: to a phrase of another list, to another value of the
/// same slot, or to any phrase of `subjects`.
ListMutator lexicon_mutator(const std::vector<Subject>& subjects, int mutants);

/// The different phrases that `subjects` have for their features, as they are printed.
PhraseList phrase_pool(const std::vector<Subject>& subjects);

}  // namespace fieldmark
