#pragma once

#include <span>
#include <vector>

#include "fieldmark/subclass/subclasses.hpp"

namespace fieldmark {

/// One class in its own principal components, with a row for each individual.
struct MixturePoints {
  std::vector<Rows> individuals;
  Matrix scores;
};

/// The arguments are as for `find_subclasses`.
std::vector<MixturePoints> mixture_points(const MatrixView& vectors, std::span<const int> labels,
                                          int class_count, std::span<const int> individuals);

struct Mixtures {
  Subclasses found;

  /// For each row, the probability of each subclass of its class, or of each side of an unsure split.
  std::vector<std::vector<float>> memberships;
};

/// Fits a Gaussian mixture to each class, by BIC, and joins components with no valley of density between
/// them. It has no error rate. `vectors` are those that gave the points.
Mixtures find_mixtures(const MatrixView& vectors, const std::vector<MixturePoints>& classes);

}  // namespace fieldmark
