#pragma once

#include "fieldmark/base/random.hpp"
#include "fieldmark/subclass/cut.hpp"

namespace fieldmark {

/// The share of runs on single blobs that may report any split.
constexpr double false_alarm_rate = 0.05;

/// With fewer individuals, nothing is tested.
constexpr int fewest_to_test = 12;

/// A division of some rows in two, and the evidence that they are not one blob.
struct Bisection {
  Sides sides;

  /// How much joins the sides, as a share of what would in one blob: 0 for a clean gap, about 1 for none.
  double contact = 1;

  double p_value = 1;  ///< For this one test.

  /// That the sides only thin out into each other, as a tail does. It is not adjusted for other tests.
  double chance_of_valley = 1;
};

/// The best split of `scores`, which are principal component scores of at least `fewest_to_test` rows.
/// The work stops once the p-value is small enough to survive being one of so many `tests`.
Bisection best_split(const MatrixView& scores, double tests, Random& random);

/// Whether the sides deserve to be called subclasses, if the split is significant. The rows that were split
/// are `share_of_class` of their class; `recurs` says that other classes split the same way.
bool is_clean(const Bisection& split, double share_of_class = 1, bool recurs = false);

/// Whether a split deserves a person's look, as the best of so many `tests`.
bool is_suggestive(const Bisection& split, double tests);

}  // namespace fieldmark
