#pragma once

#include "fieldmark/runtime/graph.hpp"

namespace fieldmark {

/// The axis that holds a tensor's channels or features, traced back to the
/// convolution or product that made them.
int channel_axis(const Node& tensor);

/// How a hidden tensor of one input divides into channels and positions.
class LayerLayout {
 public:
  /// With `of_image`, a row of tokens is taken for a square of patches behind a
  /// few class tokens, if it fits.
  LayerLayout(const Node& tensor, bool of_image);

  /// For flattened tensors, a row each: the sum per channel.
  [[nodiscard]] Matrix by_channel(const Matrix& values) const;

  /// The sum per cell of the map. A tensor with one position has no map.
  [[nodiscard]] Matrix by_position(const Matrix& values) const;

  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] int width() const { return width_; }

 private:
  Eigen::Index outer_;  ///< Positions in the axes before the channels.
  Eigen::Index channels_;
  Eigen::Index inner_;
  int height_ = 0;
  int width_ = 0;
};

}  // namespace fieldmark
