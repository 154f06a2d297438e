#include "fieldmark/runtime/tensor_layout.hpp"

#include <openvino/op/constant.hpp>

#include <algorithm>

namespace fieldmark {
namespace {

/// A class token, a distillation token and registers.
constexpr int most_other_tokens = 8;

int rank_of(const Node& tensor) { return static_cast<int>(tensor.get_shape().size()); }

int channel_axis(const Node& tensor);

/// The axis of `tensor` that is as long as the channels of `source`, or else `otherwise`.
int matching_axis(const Node& tensor, const Node& source, int otherwise) {
  const int axis = channel_axis(source);
  const ov::Shape& shape = tensor.get_shape();
  const std::size_t channels = source.get_shape()[axis];
  if (axis < rank_of(tensor) && shape[axis] == channels) return axis;
  for (int other = rank_of(tensor) - 1; other > 0; --other) {
    if (shape[other] == channels) return other;
  }
  return otherwise;
}

int channel_axis(const Node& tensor) {
  const int last = std::max(rank_of(tensor) - 1, 0);
  const std::string_view type = tensor.get_node()->get_type_name();
  if (last < 2 || type == "MatMul") return last;
  if (type.find("Convolution") != std::string_view::npos || type.ends_with("Pool")) return 1;
  const ov::OutputVector inputs = tensor.get_node()->input_values();
  const auto source = std::ranges::find_if(inputs, [](const Node& input) {
    return !ov::is_type<ov::op::v0::Constant>(input.get_node()) && rank_of(input) > 1;
  });
  const int usual = last > 2 && tensor.get_shape()[1] <= tensor.get_shape()[last] ? 1 : last;
  if (source == inputs.end()) return usual;
  const auto* order = type == "Transpose" ? ov::as_type<ov::op::v0::Constant>(inputs[1].get_node()) : nullptr;
  if (order != nullptr) {
    const std::vector<int> axes = order->cast_vector<int>();
    return std::min(last, static_cast<int>(std::ranges::find(axes, channel_axis(*source)) - axes.begin()));
  }
  if (type != "Reshape" && rank_of(*source) == rank_of(tensor)) return channel_axis(*source);
  return matching_axis(tensor, *source, usual);
}

}  // namespace

TensorLayout layout_of(const Node& tensor, int image_height, int image_width) {
  const int axis = channel_axis(tensor);
  ov::Shape others = tensor.get_shape();
  if (others.size() < 2) return {axis};
  others.erase(others.begin() + axis);
  const auto positions = static_cast<int>(ov::shape_size(others));
  if (positions == 1) return {axis};
  if (others.size() == 3 && others[0] == 1)
    return {axis, static_cast<int>(others[1]), static_cast<int>(others[2])};
  int patch = 1;
  while ((image_height / patch) * (image_width / patch) > positions) ++patch;
  const int patches = (image_height / patch) * (image_width / patch);
  if (others.size() != 2 || patches < 2 || positions - patches > most_other_tokens) return {axis};
  return {axis, image_height / patch, image_width / patch};
}

}  // namespace fieldmark
