#pragma once

#include <vector>

#include "fieldmark/marks/bank.hpp"
#include "fieldmark/marks/examples.hpp"

namespace fieldmark {

/// Vectors on which phrases are put to the test: whole images, or one part of each.
struct Witness {
  Examples examples;
  Matrix vectors;
};

/// For each slot of a bank, the vectors that can best tell which of its values is true.
class Witnesses {
 public:
  /// Parts are looked for in the first images of each class, so the order of the rows should be arbitrary.
  Witnesses(Witness whole, const PhraseBank& bank, const Vocabulary& vocabulary, const Senses& senses);

  [[nodiscard]] const Witness& whole() const { return witnesses_.front(); }
  [[nodiscard]] const Witness& of_slot(int slot) const { return witnesses_[witness_of_slot_[slot]]; }

 private:
  void add_parts(int subject, const PhraseBank& bank, const Vocabulary& vocabulary, const Senses& senses);

  std::vector<Witness> witnesses_;
  std::vector<int> witness_of_slot_;
};

/// The first row of each individual, up to `limit` in each class.
Rows first_individuals(const Examples& examples, int limit);

}  // namespace fieldmark
