#pragma once

#include <span>
#include <vector>

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

// Whether a model treats the groups of one class alike.

/// How many of a group's held-out individuals the model gets right.
struct GroupScore {
  int right = 0;
  int judged = 0;
};

/// The chance of so uneven a spread of mistakes if all groups were equally hard: Fisher's exact test of each
/// group against the rest, adjusted for their number.
double chance_of_uneven_accuracy(std::span<const GroupScore> groups);

/// The least cosine between the mean explanations of two groups. The noise in a small group's mean is taken
/// out, so groups that are explained alike come near 1 whatever their size.
double explanation_likeness(const MatrixView& explanations, const std::vector<Rows>& groups);

}  // namespace fieldmark
