#pragma once

#include <vector>

#include "fieldmark/subclass/projection.hpp"

namespace fieldmark {

/// How rows vary within their groups: pose, light, backdrop and whatever else the groups have in common.
class SharedVariation {
 public:
  /// Learns from a sample of each group's rows. `groups` has the groups of each class.
  SharedVariation(const MatrixView& vectors, const std::vector<std::vector<Rows>>& groups, Random random);

  /// Whether enough rows lie outside this class to learn from.
  [[nodiscard]] bool is_known_without(int label) const;

  /// Evens out the variation within the other classes' groups, so that what is peculiar to this one stands
  /// out.
  [[nodiscard]] Lens damping_without(int label) const;

  /// Evens out the variation within all groups.
  [[nodiscard]] Lens damping() const { return damping_without(0, 0); }

 private:
  [[nodiscard]] Lens damping_without(Eigen::Index first, Eigen::Index count) const;

  Matrix directions_;
  Matrix scores_;                     // Of the sampled rows, less their groups' means, along the directions.
  Matrix scatter_;                    // scoresᵀ × scores.
  Vector squares_;                    // Each sampled row's whole squared length.
  std::vector<Eigen::Index> starts_;  // Of each class among the sampled rows.
};

}  // namespace fieldmark
