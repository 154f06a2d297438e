#pragma once

#include <span>
#include <vector>

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// Labelled rows to learn from. Each class weighs the same, and within a class so does each individual.
struct Examples {
  /// `individuals` has a number per row; equal numbers are one individual.
  Examples(std::vector<int> labels, std::vector<int> individuals, int class_count);

  [[nodiscard]] Examples subset(std::span<const int> rows) const;
  [[nodiscard]] Eigen::Index size() const { return std::ssize(labels); }

  /// The mean within each class of `values`, which has a row per example: a row per class.
  [[nodiscard]] Matrix class_means(const MatrixView& values) const;

  std::vector<int> labels;
  std::vector<int> individuals;
  int class_count;
  std::vector<int> class_sizes;  ///< In individuals.
  RowVector copies;              ///< How many rows the row's individual has in its class.
  RowVector weights;             ///< They sum to the number of individuals.
};

/// Deals the individuals into `count` folds, each class as evenly as it allows. Gives each row's fold.
std::vector<int> deal_folds(const Examples& examples, int count, std::uint64_t seed);

}  // namespace fieldmark
