#pragma once

#include <vector>

#include "fieldmark/marks/examples.hpp"

namespace fieldmark {

/// What the classes look like as a whole, to tell an image that belongs to none of them.
struct Appearance {
  Matrix centres;  ///< A unit vector per class.
  Vector
      reach;  ///< For each class, the cosine distance from its centre within which nearly all its images lie.

  /// For each row of `images`, whether it is beyond the reach of every class.
  [[nodiscard]] std::vector<bool> unlike_every_class(const MatrixView& images) const;
};

Appearance learn_appearance(const MatrixView& vectors, const Examples& examples);

}  // namespace fieldmark
