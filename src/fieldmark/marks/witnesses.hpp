#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "fieldmark/marks/bank.hpp"
#include "fieldmark/marks/examples.hpp"

namespace fieldmark {

/// Vectors on which phrases are put to the test: whole images, or one part of each.
struct Witness {
  Examples examples;
  Matrix vectors;
};

/// Two ways to see each slot of a bank. A whole image's vector holds all that the encoder associates with the
/// subject, seen or not, and it misplaces colours. The patches hold less, and err in other ways.
class Witnesses {
 public:
  /// Patches are read in the first images of each class, so the order of the rows should be arbitrary.
  Witnesses(Witness whole, const PhraseBank& bank, const Vocabulary& vocabulary, const Senses& senses);

  /// Takes in the slots that `bank` has gained. Their parts are among the vocabulary's.
  void follow(const PhraseBank& bank);

  [[nodiscard]] const Witness& whole() const { return witnesses_.front(); }

  /// The patches of the slot's part, else of the subject, in the classes of that subject. The whole images
  /// for context, for optional features, which are too small to show in a mean of patches, or where the
  /// encoder has no patches.
  [[nodiscard]] const Witness& close_up(int slot) const { return witnesses_[close_ups_[slot]]; }

  /// The patches around the subject, and for each its row of `whole`; or the whole images, unless all classes
  /// have some.
  [[nodiscard]] const Witness& background() const { return background_ ? *background_ : whole(); }
  [[nodiscard]] Rows background_rows() const {
    return background_ ? background_rows_ : all_rows(whole().vectors.rows());
  }

 private:
  /// Also appends the backgrounds of the subject's images to `backgrounds`.
  void add_close_ups(int subject, const Vocabulary& vocabulary, const Senses& senses, Matrix& backgrounds);

  std::vector<Witness> witnesses_;
  std::map<std::pair<int, std::string>, int> by_part_;  ///< By subject and part; "" is the whole subject.
  std::vector<int> close_ups_;
  std::optional<Witness> background_;
  Rows background_rows_;
};

/// The first row of each individual, up to `limit` in each class.
Rows first_individuals(const Examples& examples, int limit);

}  // namespace fieldmark
