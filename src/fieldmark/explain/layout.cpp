#include "fieldmark/explain/layout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fieldmark/explain/algebra.hpp"

namespace fieldmark {
namespace {

/// A class token, a distillation token and registers.
constexpr int most_extra_tokens = 8;

int rank_of(const Node& tensor) { return static_cast<int>(tensor.get_partial_shape().size()); }

/// The axis of `tensor` that is as long as the channels of `source`, or -1.
int matching_axis(const Node& tensor, const Node& source) {
  const int axis = channel_axis(source);
  const ov::PartialShape& shape = tensor.get_partial_shape();
  const ov::Dimension& channels = source.get_partial_shape()[axis];
  if (axis < rank_of(tensor) && shape[axis] == channels) return axis;
  for (int other = rank_of(tensor) - 1; other > 0; --other) {
    if (shape[other] == channels) return other;
  }
  return -1;
}

}  // namespace

int channel_axis(const Node& tensor) {
  const int last = rank_of(tensor) - 1;
  const std::string_view type = tensor.get_node()->get_type_name();
  if (last < 2 || type == "MatMul") return last;
  if (type.find("Convolution") != std::string_view::npos || type.ends_with("Pool")) return 1;
  const ov::OutputVector inputs = tensor.get_node()->input_values();
  const auto source = std::ranges::find_if(
      inputs, [](const Node& input) { return !made_by(input, "Constant") && rank_of(input) > 1; });
  const int usual = last > 2 ? 1 : last;
  if (source == inputs.end()) return usual;
  if (type == "Transpose" && made_by(inputs[1], "Constant")) {
    const Shape order = constant_axes(inputs[1], last + 1);
    return std::min(last, static_cast<int>(std::ranges::find(order, channel_axis(*source)) - order.begin()));
  }
  if (type != "Reshape" && rank_of(*source) == last + 1) return channel_axis(*source);
  const int found = matching_axis(tensor, *source);
  return found < 0 ? usual : found;
}

LayerLayout::LayerLayout(const Node& tensor, bool of_image) {
  Shape shape = shape_of(tensor);
  if (shape.empty()) shape = {1};
  const int axis = std::max(channel_axis(tensor), 0);
  outer_ = size_of(Shape(shape.begin(), shape.begin() + axis));
  channels_ = shape[axis];
  inner_ = size_of(shape) / outer_ / channels_;
  const auto positions = static_cast<int>(outer_ * inner_);
  if (positions == 1) return;
  const bool has_plane = shape.size() > 3;
  shape.erase(shape.begin() + axis);
  const auto side = static_cast<int>(std::sqrt(positions));
  if (has_plane) {
    width_ = static_cast<int>(shape.back());
    height_ = positions / width_;
  } else if (of_image && side > 1 && positions - side * side <= most_extra_tokens) {
    height_ = width_ = side;
  } else {
    height_ = 1;
    width_ = positions;
  }
}

Matrix LayerLayout::by_channel(const Matrix& values) const {
  Matrix sums = Matrix::Zero(values.rows(), channels_);
  const float* next = values.data();
  for (Eigen::Index slab = 0; slab < values.rows() * outer_; ++slab) {
    // Not Eigen's sum, whose order depends on where in memory a row starts.
    for (Eigen::Index channel = 0; channel < channels_; ++channel, next += inner_)
      sums(slab / outer_, channel) += static_cast<float>(std::accumulate(next, next + inner_, 0.0));
  }
  return sums;
}

Matrix LayerLayout::by_position(const Matrix& values) const {
  Matrix sums = Matrix::Zero(values.rows(), outer_ * inner_);
  const float* next = values.data();
  for (Eigen::Index slab = 0; slab < values.rows() * outer_; ++slab) {
    Eigen::Map<RowVector> cells(sums.data() + slab * inner_, inner_);
    for (Eigen::Index channel = 0; channel < channels_; ++channel, next += inner_)
      cells += Eigen::Map<const RowVector>(next, inner_);
  }
  return sums.rightCols(height_ * width_);
}

}  // namespace fieldmark
