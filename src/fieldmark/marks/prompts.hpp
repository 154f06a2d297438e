#pragma once

#include <string>
#include <vector>

#include "fieldmark/base/question.hpp"
#include "fieldmark/marks/population.hpp"

namespace fieldmark {

// Every word that is sent to a language model. Subjects and phrases stand in a prompt as JSON strings, so
// that none can pass for a part of the request. The seeds are left to the caller.

/// Asks for a better list than those of `lineage`. `subject` may be "".
ChatQuestion mutation_question(const Lineage& lineage, const std::string& subject, int mutants);

/// Asks for slots and values, in a few questions that cover different sides of the subject.
std::vector<ChatQuestion> slot_questions(const std::string& subject);

/// A phrase, and the shares of two classes' images in which it beats its alternatives.
struct ScoredPhrase {
  std::string text;
  float first = 0;
  float second = 0;
};

/// Asks for slots that might part two classes, given how the phrases `known` and the model's own `earlier`
/// did.
ChatQuestion pair_question(const std::string& subject, const std::vector<ScoredPhrase>& known,
                           const std::vector<ScoredPhrase>& earlier);

/// Asks what a class looks like, by its name. `subject` may be "".
ChatQuestion name_question(const std::string& name, const std::string& subject, int count);

}  // namespace fieldmark
