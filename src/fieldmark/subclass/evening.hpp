#pragma once

#include <span>

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// The rows with each column's spread within their class brought closer to that of the others. An attribution
/// is an input's offset times a multiplier, and the few inputs with large multipliers would drown the rest.
/// The map is linear within a class: a square root would serve as well, but opens a false valley at zero.
Matrix with_even_columns(const MatrixView& vectors, std::span<const int> labels, int class_count);

}  // namespace fieldmark
