#pragma once

#include <vector>

#include "fieldmark/marks/bank.hpp"

namespace fieldmark {

/// How each of `phrases`, all of one slot, fares against the slot's other values in each row of `vectors`:
/// from 0 for a clear loss to 1 for a clear win. A column per phrase.
Matrix wins(const PhraseBank& bank, const std::vector<int>& phrases, const MatrixView& vectors);

/// The share of wins that a phrase would get by chance.
float chance_of_winning(const PhraseBank& bank, int phrase);

}  // namespace fieldmark
