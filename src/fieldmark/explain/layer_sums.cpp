#include "fieldmark/explain/layer_sums.hpp"

#include <numeric>

#include "fieldmark/explain/algebra.hpp"

namespace fieldmark {
namespace {

TensorLayout layout_behind(const Node& tensor, const Node& model_input) {
  const TensorLayout image = layout_of(model_input, 0, 0);
  return layout_of(tensor, image.grid_height, image.grid_width);
}

}  // namespace

LayerSums::LayerSums(const Node& tensor, const Node& model_input)
    : layout_(layout_behind(tensor, model_input)) {
  const Shape shape = shape_of(tensor);
  outer_ = size_of(Shape(shape.begin(), shape.begin() + layout_.channel_axis));
  channels_ = shape.empty() ? 1 : shape[layout_.channel_axis];
  inner_ = size_of(shape) / outer_ / channels_;
}

Matrix LayerSums::by_channel(const Matrix& values) const {
  Matrix sums = Matrix::Zero(values.rows(), channels_);
  const float* next = values.data();
  for (Eigen::Index slab = 0; slab < values.rows() * outer_; ++slab) {
    // Not Eigen's sum, whose order depends on where in memory a row starts.
    for (Eigen::Index channel = 0; channel < channels_; ++channel, next += inner_)
      sums(slab / outer_, channel) += static_cast<float>(std::accumulate(next, next + inner_, 0.0));
  }
  return sums;
}

Matrix LayerSums::by_position(const Matrix& values) const {
  Matrix sums = Matrix::Zero(values.rows(), outer_ * inner_);
  const float* next = values.data();
  for (Eigen::Index slab = 0; slab < values.rows() * outer_; ++slab) {
    Eigen::Map<RowVector> cells(sums.data() + slab * inner_, inner_);
    for (Eigen::Index channel = 0; channel < channels_; ++channel, next += inner_)
      cells += Eigen::Map<const RowVector>(next, inner_);
  }
  return sums.rightCols(layout_.grid_height * layout_.grid_width);
}

}  // namespace fieldmark
