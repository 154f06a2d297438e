#pragma once

#include <vector>

#include "fieldmark/marks/bank.hpp"
#include "fieldmark/marks/selection.hpp"
#include "fieldmark/marks/support.hpp"

namespace fieldmark {

/// A class that needs better marks, and the class that it is most often taken for.
struct Confusion {
  int label = 0;
  int taken_for = 0;
};

/// At most `budget` new phrases, grown from those that hold for the confused classes and best set them apart:
/// a qualifier added, two colours joined, or the part swapped or dropped. The classes take turns, in the
/// order given.
std::vector<Phrase> mutate(const PhraseBank& bank, const Support& support, const SelectionRules& rules,
                           const std::vector<Confusion>& confusions, int budget);

}  // namespace fieldmark
