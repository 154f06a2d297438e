#pragma once

#include <vector>

#include "fieldmark/marks/bank.hpp"
#include "fieldmark/marks/selection.hpp"
#include "fieldmark/marks/witnesses.hpp"

namespace fieldmark {

/// How often each phrase of a bank beats its slot's other values, class by class. These are the truth rules:
/// that a phrase separates classes says nothing, since nonsense words do too.
class Support {
 public:
  Support(const PhraseBank& bank, const Witnesses& witnesses, float strictness);

  /// The share of the class's images in which the phrase wins its slot.
  [[nodiscard]] float share(int label, int phrase) const { return shares_(label, phrase); }

  /// The same among the other classes, each counting equally.
  [[nodiscard]] float share_elsewhere(int label, int phrase) const;

  /// Whether the phrase wins often enough, beyond chance and sampling error, to be said of the class.
  [[nodiscard]] bool holds(int label, int phrase) const;

  /// The share of resamples of the class's individuals in which the phrase still wins often enough.
  [[nodiscard]] float stability(int label, int phrase, std::uint64_t seed) const;

 private:
  [[nodiscard]] std::vector<int> competitors(int phrase) const;
  [[nodiscard]] float needed(int phrase) const;

  /// For each of `phrases`, all of one slot, its win in each row of the witness, from 0 to 1: a column per
  /// phrase.
  [[nodiscard]] Matrix wins(const std::vector<int>& phrases, const Witness& witness) const;

  const PhraseBank* bank_;
  const Witnesses* witnesses_;
  float strictness_;
  // A row per class and a column per phrase.
  Matrix shares_;
  Matrix errors_;
  Matrix whole_shares_;  ///< On whole images, where `shares_` may be on a part.
};

}  // namespace fieldmark
