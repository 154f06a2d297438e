#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fieldmark/base/question.hpp"

namespace fieldmark {

/// Phrases that a language model gave together, and what it called them, if anything.
struct PhraseGroup {
  std::string name;
  std::vector<std::string> phrases;  ///< All different.
};

using PhraseGroups = std::vector<PhraseGroup>;

/// The lists in an answer: JSON or Python arrays wherever they stand, else bullets or lines. Reasoning,
/// chatter and an entry that was cut short are left out.
PhraseGroups read_answer(const ChatAnswer& answer);

/// `text` in lower case, without decoration or hyphens. "" if it is no short phrase.
std::string tidy_phrase(std::string_view text);

/// Whether one of `words` stands in `phrase`, as whole words.
bool mentions(const std::string& phrase, std::initializer_list<std::string_view> words);

}  // namespace fieldmark
