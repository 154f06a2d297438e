#pragma once

#include <vector>

#include "fieldmark/marks/bank.hpp"
#include "fieldmark/marks/witnesses.hpp"

namespace fieldmark {

/// The evidence that each phrase of a bank is true of each class. These are the truth rules: that a phrase
/// separates classes says nothing, since nonsense words do too.
class Support {
 public:
  Support(const PhraseBank& bank, const Witnesses& witnesses, const std::vector<int>& subject_of_class,
          float strictness);

  /// Measures the phrases that the bank has gained. They change nothing for the others.
  void follow_bank();

  /// The share of the class's images in which the phrase beats its slot's other values.
  [[nodiscard]] float share(int label, int phrase) const { return shares_(label, phrase); }

  /// The same in the other classes that the phrase could describe, each counting equally.
  [[nodiscard]] float share_elsewhere(int label, int phrase) const {
    return shares_elsewhere_(label, phrase);
  }

  /// Whether the phrase wins often enough in the class, beyond chance and sampling error.
  [[nodiscard]] bool wins_enough(int label, int phrase) const;

  /// Whether it also stands out there, and so may be said of the class. A slot has a winner even where none
  /// of its values applies, but that one does not stand out.
  [[nodiscard]] bool holds(int label, int phrase) const;

  /// The share of resamples of the class's individuals in which the phrase still wins often enough.
  [[nodiscard]] float stability(int label, int phrase, std::uint64_t seed) const;

 private:
  void measure_slot(int slot, const std::vector<int>& phrases);
  [[nodiscard]] Matrix elsewhere(const Matrix& values) const;

  [[nodiscard]] bool stands_out(int label, int phrase) const;
  [[nodiscard]] bool may_have_spilled(int label, int phrase) const;
  [[nodiscard]] float needed(int phrase) const;

  const PhraseBank* bank_;
  const Witnesses* witnesses_;
  std::vector<int> subject_of_class_;
  float strictness_;
  // A row per class and a column per phrase.
  Matrix shares_;
  Matrix shares_elsewhere_;
  Matrix errors_;
  Matrix prominence_;  ///< The mean cosine, less that of the subject's average phrase.
  Matrix prominence_elsewhere_;
  Matrix class_centres_;  ///< A row per class.
};

}  // namespace fieldmark
