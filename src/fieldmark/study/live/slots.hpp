#pragma once

#include <string>
#include <vector>

#include "fieldmark/marks/bank.hpp"

namespace fieldmark {

/// A phrase that a person wants to try.
struct TypedPhrase {
  std::string text;
  std::vector<std::string> alternatives;  ///< What could be true in its place.
  bool as_written = false;                ///< It is scored without the subject in front.
};

/// Finds the phrase in the lexicon, or else adds it to `bank` with the rivals that a language model's would
/// get. Gives its number for each of the bank's subjects; -1 where it is another subject's phrase. One that
/// the truth rules cannot judge has the role of a rival.
std::vector<int> place_phrase(const TypedPhrase& typed, PhraseBank& bank, int subjects);

}  // namespace fieldmark
