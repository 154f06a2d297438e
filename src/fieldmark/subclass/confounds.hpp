#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fieldmark/subclass/subclasses.hpp"

namespace fieldmark {

/// Something known about each image that a split might follow: its camera, its width, a user's column.
struct Covariate {
  enum class Kind : std::uint8_t { categorical, numeric };

  Kind kind = Kind::categorical;
  std::vector<double> values;  ///< One per row; NaN where unknown. Categories are any distinct numbers.
};

/// A class whose subclasses follow a covariate.
struct Confound {
  int label = 0;
  int covariate = 0;  ///< Into the covariates given.

  /// The subclass that the covariate sets apart best, into the class's `subclasses`.
  int subclass = 0;

  /// How well the covariate tells that subclass from its siblings: 0 by chance, 1 without error.
  double agreement = 0;

  /// The same for all the class's subclasses: the mean over them, weighted by size.
  double overall_agreement = 0;

  double p_value = 1;          ///< Adjusted for all classes, subclasses and covariates.
  double value_inside = 0;     ///< The subclass's commonest category, or its median.
  double value_elsewhere = 0;  ///< The same among its siblings.
};

/// The covariates that each class's subclasses follow, significantly and closely; by class, then closest
/// first. An individual counts once; if `individuals` is empty, each row is its own.
std::vector<Confound> find_confounds(const Subclasses& found, std::span<const Covariate> covariates,
                                     std::span<const int> individuals);

}  // namespace fieldmark
