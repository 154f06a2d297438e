#pragma once

#include "fieldmark/runtime/graph.hpp"

namespace fieldmark {

/// How a model's hidden tensor, for one input, divides into channels and positions.
struct TensorLayout {
  int channel_axis = 0;  ///< The other axes are positions: pixels or tokens.
  /// The grid that the last positions form; any before them are class tokens. 0 where there is none.
  int grid_height = 0;
  int grid_width = 0;
};

/// The channels are traced back to the convolution or product that made them. Tokens are taken for the
/// patches of an image of this size, where they fit; a size of 0 stands for no image. Shapes must be static.
TensorLayout layout_of(const Node& tensor, int image_height, int image_width);

}  // namespace fieldmark
