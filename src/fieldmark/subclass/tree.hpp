#pragma once

#include <vector>

#include "fieldmark/subclass/shared_variation.hpp"
#include "fieldmark/subclass/subclasses.hpp"

namespace fieldmark {

/// The share of runs on single blobs that may report any split.
constexpr double false_alarm_rate = 0.05;

/// The groups of one class. Each individual is present as one row.
struct Tree {
  std::vector<Group> groups;
  Rows rows;                       ///< Those of the whole class, ascending.
  std::vector<float> confidences;  ///< For each of `rows`.
};

/// What the search of one class needs.
struct TreeSearch {
  const MatrixView* vectors;
  std::vector<Damping> views;
  int class_count = 1;  ///< How many classes share the false-alarm rate.
  Random random;
};

/// Splits `rows` in two, and each side again, while the splits are clean and significant.
Tree grow_tree(const Rows& rows, TreeSearch search);

/// The smallest group that `grow_tree` can set apart from so many individuals.
int smallest_visible(int individuals);

}  // namespace fieldmark
