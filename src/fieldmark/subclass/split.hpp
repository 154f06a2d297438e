#pragma once

#include "fieldmark/base/random.hpp"
#include "fieldmark/subclass/cut.hpp"

namespace fieldmark {

/// With fewer individuals, nothing is tested.
constexpr int fewest_to_test = 12;

/// A division of some rows in two, and the evidence that they are not one blob.
struct Split {
  Sides sides;

  /// How much joins the sides, as a share of what would in one blob: 0 for a clean gap, about 1 for none.
  double contact = 1;

  double p_value = 1;       ///< For this one test.
  bool has_valley = false;  ///< False where the sides only thin out into each other, as a tail does.
};

/// The best split of `scores`, which are principal component scores of at least `fewest_to_test` rows.
Split best_split(const MatrixView& scores, Random& random);

/// Whether a split is clean enough to call its sides subclasses, provided that it is significant.
bool is_clean(const Split& split);

/// Whether a split deserves a person's look, were it the only one tried.
bool is_suggestive(const Split& split);

}  // namespace fieldmark
