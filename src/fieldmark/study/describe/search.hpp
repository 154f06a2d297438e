#pragma once

#include <functional>
#include <vector>

#include "fieldmark/llm/chat.hpp"
#include "fieldmark/marks/found.hpp"
#include "fieldmark/study/describe/trials.hpp"
#include "fieldmark/study/describe/words.hpp"

namespace fieldmark {

/// What one search may ask of a language model.
struct LlmShare {
  ChatClient* client = nullptr;  ///< Without one, the lexicon mutates.
  int requests = 0;
};

struct SearchOutcome {
  /// Its marks have their vectors, so `predict` takes it. The paper's search makes no bias audit.
  FoundMarks found;
  Vocabulary vocabulary;
  std::vector<UserPhrase> written;  ///< By the language model, for a subject that the lexicon lacks.
  ChatUsage usage;                  ///< Of this search alone.
  int answers = 0;                  ///< Of the language model.
  int unusable_answers = 0;
};

/// Runs the search that `options` names on the rows `learning` of `plan`, such as those of a Trial. `words`
/// gives the subject, phrases, templates and negatives, whatever `options` says of those.
SearchOutcome search_rows(const Inputs& inputs, const TrialPlan& plan, const Rows& learning,
                          const Words& words, const DescribeOptions& options, const LlmShare& llm,
                          const Progress& progress,
                          const std::function<void(const Classifier&)>& checkpoint = {});

}  // namespace fieldmark
