#pragma once

#include <vector>

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// How a row of numbers holds a picture.
struct PictureShape {
  int channels = 1;
  int height = 0;
  int width = 0;
  bool channels_last = false;
};

/// The parts of an input that are hidden together.
struct Segmentation {
  std::vector<int> segments;  ///< For each value of the input, from 0 to `count` - 1.
  int count = 0;
};

/// About `wanted` connected patches of like colour, by SLIC. A pixel's channels share its segment. The
/// values may have any scale and offset.
Segmentation segment_picture(const RowVector& input, const PictureShape& shape, int wanted);

/// Each of `count` values on its own, as for a table's columns.
Segmentation segment_columns(int count);

}  // namespace fieldmark
