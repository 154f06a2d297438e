#pragma once

#include <string>
#include <vector>

#include "fieldmark/marks/bank.hpp"
#include "fieldmark/marks/selection.hpp"

namespace fieldmark {

/// A prompt that a mark may be scored by, and the phrase of the bank that it says.
struct Wording {
  int phrase = 0;
  std::string prompt;
};

/// Other prompts for the candidates, at most `budget` and those of most merit first: the phrase on its own,
/// and a close-up of the subject with it. They claim nothing new, but the encoder hears each a little
/// differently, which lets a few true marks do the work that would otherwise take doubtful ones. With
/// `as_written`, no word is added.
std::vector<Wording> reword(const PhraseBank& bank, const SelectionRules& rules, bool as_written, int budget);

/// `rules` with each of `wordings` open to the classes that its phrase is open to. They are numbered from
/// `first`.
SelectionRules with_wordings(SelectionRules rules, const std::vector<Wording>& wordings, int first);

}  // namespace fieldmark
