#pragma once

#include <span>
#include <vector>

#include "fieldmark/subclass/subclasses.hpp"

namespace fieldmark {

/// An image that looks like a member of another class, and unlike its own.
struct SuspectImage {
  int row = 0;
  int looks_like = 0;     ///< The other class.
  double confidence = 0;  ///< From 0 to 1.
};

/// A subclass whose members mingle with another class.
struct SuspectSubclass {
  int label = 0;
  int subclass = 0;  ///< Into the class's `subclasses`.
  int looks_like = 0;
  double confidence = 0;  ///< From 0 to 1.
};

/// Both lists have the surest first. Members of a suspect subclass are not listed again as images.
struct WrongLabels {
  std::vector<SuspectImage> images;
  std::vector<SuspectSubclass> subclasses;
};

/// Takes the arguments and the result of `find_subclasses`. No image is judged by its own near-duplicates.
WrongLabels find_wrong_labels(const MatrixView& vectors, std::span<const int> labels,
                              std::span<const int> individuals, const Subclasses& found,
                              const Progress& progress = {});

}  // namespace fieldmark
