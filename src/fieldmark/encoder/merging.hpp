#pragma once

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// Ward's clustering: joins the two groups that add least to the weighted sum of squares, until `count` are
/// left. Gives each row's group, numbered in the order of their first rows. Weights are positive.
Rows ward_groups(const MatrixView& points, const Vector& weights, int count);

/// Which token stands for each patch of one image.
class PatchOwners {
 public:
  /// At first, each patch has a token of its own.
  explicit PatchOwners(int patches);

  /// Merges `tokens` down to `count`. Those go first whose rows of `traits` are alike, and that are little
  /// attended to. A row of `attention` holds the shares that one token gives to the others.
  Matrix merge(const MatrixView& tokens, const MatrixView& traits, const MatrixView& attention, int count);

  [[nodiscard]] const Rows& owners() const { return owners_; }

  /// How many patches each token stands for.
  [[nodiscard]] const RowVector& sizes() const { return sizes_; }

 private:
  Rows owners_;
  RowVector sizes_;
};

}  // namespace fieldmark
