#pragma once

#include <span>
#include <vector>

#include "fieldmark/subclass/projection.hpp"
#include "fieldmark/subclass/subclasses.hpp"

namespace fieldmark {

/// The groups of one class. Each individual is present as one row.
struct Tree {
  std::vector<Group> groups;
  Rows rows;                       ///< Those of the whole class, ascending.
  std::vector<float> confidences;  ///< For each of `rows`.
};

/// A way of looking at a class.
struct Outlook {
  Lens lens;
  bool follows_factor = false;  ///< If its split is accepted, later views are not tried.
};

/// Splits `rows` in two, and each side again, while the splits are clean and significant. `class_count`
/// classes share the false-alarm rate.
Tree grow_tree(const MatrixView& vectors, const Rows& rows, std::span<const Outlook> views, int class_count,
               Random random);

/// The groups that accepted splits lead to and do not divide, the largest first.
std::vector<int> default_level(const Tree& tree);

/// The position of `row` in `tree.rows`.
std::size_t position_of(const Tree& tree, int row);

/// The smallest group that `grow_tree` can set apart from so many individuals.
int smallest_visible(int individuals);

}  // namespace fieldmark
