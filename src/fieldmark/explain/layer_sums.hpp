#pragma once

#include "fieldmark/runtime/tensor_layout.hpp"

namespace fieldmark {

/// Sums a hidden tensor's values, flattened into a row per input, over its positions or its channels.
class LayerSums {
 public:
  LayerSums(const Node& tensor, const Node& model_input);

  [[nodiscard]] const TensorLayout& layout() const { return layout_; }

  [[nodiscard]] Matrix by_channel(const Matrix& values) const;

  /// A column per cell of the layout's grid.
  [[nodiscard]] Matrix by_position(const Matrix& values) const;

 private:
  TensorLayout layout_;
  Eigen::Index outer_;  ///< Positions in the axes before the channels.
  Eigen::Index channels_;
  Eigen::Index inner_;
};

}  // namespace fieldmark
