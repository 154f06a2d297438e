#pragma once

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// Histograms of oriented gradients of a height x width map of signed attributions: the same length for any
/// size of map, of unit length unless the map is flat, and unchanged by a positive factor. Directions run
/// round the whole circle, so evidence for a class differs from evidence against it.
RowVector hog_of_map(const MatrixView& map);

}  // namespace fieldmark
