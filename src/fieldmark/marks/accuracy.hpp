#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fieldmark/marks/examples.hpp"

namespace fieldmark {

/// A figure and its 95% interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

struct Accuracy {
  Estimate plain;     ///< The share of images that are right.
  Estimate balanced;  ///< The mean of that share over the classes.

  /// The first classifier's plain accuracy less this one's, on the same resamples.
  Estimate shortfall;
};

/// The accuracy of each of several classifiers' `predictions` for `examples`. Intervals resample individuals.
std::vector<Accuracy> measure_accuracy(const std::vector<std::vector<int>>& predictions,
                                       const Examples& examples, std::uint64_t seed);

/// For each class, the chance that a row of it scores higher than a row outside it: the area under the ROC
/// curve. NaN where either side has none.
std::vector<double> class_separations(std::span<const float> scores, std::span<const int> labels,
                                      int class_count);

}  // namespace fieldmark
