#pragma once

#include <string>
#include <vector>

#include "fieldmark/marks/bank.hpp"
#include "fieldmark/marks/support.hpp"

namespace fieldmark {

/// A class that needs better marks, and the class that it is most often taken for.
struct Confusion {
  int label = 0;
  int taken_for = 0;
  int subject = 0;  ///< Of `label`.
};

/// The words that may be put before a value of `slot`.
std::vector<std::string> qualifiers_for(const Slot& slot, const std::string& value);

/// At most `budget` new phrases, grown from those that win in the confused classes: a qualifier added, two
/// colours joined, or the part swapped or dropped. A parent need not set its class apart: two blue classes
/// may be dark and pale blue. The classes take turns, in the order given.
std::vector<Phrase> mutate(const PhraseBank& bank, const Support& support,
                           const std::vector<Confusion>& confusions, int budget);

}  // namespace fieldmark
