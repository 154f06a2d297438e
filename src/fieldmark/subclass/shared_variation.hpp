#pragma once

#include <vector>

#include "fieldmark/subclass/projection.hpp"

namespace fieldmark {

/// How rows vary within their groups: pose, light, backdrop and whatever else the groups have in common.
class SharedVariation {
 public:
  /// Learns from a sample of each group's rows.
  SharedVariation(const MatrixView& vectors, const std::vector<Rows>& groups, Random& random);

  /// Whether enough rows lie outside `group` to learn from.
  [[nodiscard]] bool is_known_without(int group) const;

  /// Evens out the variation within all groups but this one, so that what is peculiar to it stands out.
  [[nodiscard]] Damping damping_without(int group) const;

  /// Evens out the variation within all groups.
  [[nodiscard]] Damping damping() const { return damping_without(0, 0); }

 private:
  [[nodiscard]] Damping damping_without(Eigen::Index first, Eigen::Index count) const;

  Matrix directions_;
  Matrix scores_;   // Of the sampled rows, less their groups' means, along the directions.
  Matrix scatter_;  // scoresᵀ × scores.
  Vector squares_;  // Each sampled row's whole squared length.
  std::vector<Eigen::Index> starts_;
};

}  // namespace fieldmark
