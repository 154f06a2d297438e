#pragma once

#include <string>
#include <vector>

#include "fieldmark/marks/answers.hpp"
#include "fieldmark/marks/bank.hpp"

namespace fieldmark {

/// Whether the truth rules could judge a language model's phrase. The encoder does not hear a negation, so
/// "no spots" would win where there are spots; and a phrase about the photo is no feature.
bool can_be_judged(const std::string& phrase);

/// The plain colour that `phrase` names first: "red" for "a crimson crest". "" if there is none.
std::string colour_in(const std::string& phrase);

/// Slots in which the new phrases of `proposal` are put to the test. A language model may offer alternatives
/// that are easy to beat, or none, so each phrase is an optional feature, is judged on the part that it
/// names, and must beat the same words with every other colour.
std::vector<Slot> ground(const PhraseGroup& proposal, int subject, const PhraseBank& bank);

}  // namespace fieldmark
