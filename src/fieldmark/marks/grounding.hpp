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

/// What a language model's `values` must beat besides each other and `fellows`. It may offer alternatives
/// that are easy to beat, or leave out the plain case, so these are the same words in every other colour, and
/// a look that is nothing special. Having rivals makes a slot an optional feature, which needs more evidence.
std::vector<std::string> rivals_for(const std::vector<std::string>& values,
                                    std::vector<std::string> fellows = {});

/// Slots in which the new phrases of `proposal` are put to the test, each on the part that it names.
std::vector<Slot> ground(const PhraseGroup& proposal, int subject, const PhraseBank& bank);

}  // namespace fieldmark
