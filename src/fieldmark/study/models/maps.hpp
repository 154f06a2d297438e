#pragma once

#include "fieldmark/study/models/feed.hpp"

namespace fieldmark {

/// `map`, which covers the model's input, summed into a grid over the whole upright image.
Matrix place_map(const Matrix& map, const InputFrame& frame, int height, int width);

}  // namespace fieldmark
