#pragma once

#include <span>
#include <vector>

#include "fieldmark/subclass/tree.hpp"

namespace fieldmark {

/// Subclasses of different classes that lie in the same direction from their classes' means.
class Factor {
 public:
  Factor() = default;
  Factor(const MatrixView& vectors, std::span<const Tree> trees, Random random);

  /// Levels are numbered from the largest.
  [[nodiscard]] int level_count() const { return level_count_; }

  /// The level of a group of a class's tree; -1 if none.
  [[nodiscard]] int level_of(int label, int group) const;

  /// For each level, the sum of its directions in the classes other than `label`.
  [[nodiscard]] Matrix directions_without(int label) const;

 private:
  struct Leaf {
    int label = 0;
    int group = 0;
    int size = 0;
    int level = -1;
  };

  [[nodiscard]] Rows unplaced_near(const RowVector& direction, float least_cosine) const;
  void found_levels(float least_cosine);
  void extend_levels(float least_cosine);
  void number_by_size();

  std::vector<Leaf> leaves_;  // By label, then group.
  Matrix directions_;         // A unit row per leaf.
  int level_count_ = 0;
};

}  // namespace fieldmark
