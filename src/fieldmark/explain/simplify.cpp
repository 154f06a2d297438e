#include <openvino/op/avg_pool.hpp>
#include <openvino/op/batch_norm.hpp>
#include <openvino/op/group_normalization.hpp>
#include <openvino/op/lrn.hpp>
#include <openvino/op/mvn.hpp>
#include <openvino/op/normalize_l2.hpp>
#include <openvino/op/scaled_dot_product_attention.hpp>
#include <openvino/op/softmax.hpp>
#include <openvino/pass/constant_folding.hpp>

#include <cmath>

#include "fieldmark/base/error.hpp"
#include "fieldmark/explain/tape.hpp"

namespace fieldmark {
namespace {

/// Gives the node's output in simpler operators, or that output itself for a form that it does not cover.
using Expansion = Node (*)(ov::Node&);

constexpr float masked_score = -1e30F;  // Finite, so that differences of scores stay numbers.

Shape axes_of(const ov::Node& node) {
  return constant_axes(node.input_value(1), node.get_input_shape(0).size());
}

Node standardised(const Node& x, const Shape& axes, float epsilon) {
  Node centred = x - mean_over(x, axes);
  return centred / square_root(mean_over(power(centred, 2), axes) + epsilon);
}

Node mean_variance_norm(ov::Node& node) {
  const auto* norm = ov::as_type<ov::op::v6::MVN>(&node);
  if (norm == nullptr) return node.output(0);
  const Node x = node.input_value(0);
  const Shape axes = axes_of(node);
  Node centred = x - mean_over(x, axes);
  if (!norm->get_normalize_variance()) return centred;
  if (norm->get_eps_mode() == ov::op::MVNEpsMode::INSIDE_SQRT) return standardised(x, axes, norm->get_eps());
  return centred / (square_root(mean_over(power(centred, 2), axes)) + norm->get_eps());
}

Node channel_values(const ov::Node& node, int input) {
  return per_channel(node.input_value(input), node.get_input_shape(0).size());
}

Node group_norm(ov::Node& node) {
  const auto& norm = dynamic_cast<ov::op::v12::GroupNormalization&>(node);
  const Node groups = reshape(node.input_value(0), {0, norm.get_num_groups(), -1});
  const Node normal = standardised(groups, {2}, static_cast<float>(norm.get_epsilon()));
  return reshape(normal, shape_of(node.output(0))) * channel_values(node, 1) + channel_values(node, 2);
}

Node batch_norm(ov::Node& node) {
  const auto* norm = ov::as_type<ov::op::v5::BatchNormInference>(&node);
  if (norm == nullptr) return node.output(0);
  const Node scale = channel_values(node, 1) /
                     square_root(channel_values(node, 4) + static_cast<float>(norm->get_eps_value()));
  return node.input_value(0) * scale + (channel_values(node, 2) - channel_values(node, 3) * scale);
}

Node local_response_norm(ov::Node& node) {
  const auto& norm = dynamic_cast<ov::op::v0::LRN&>(node);
  const std::size_t size = norm.get_nsize();
  if (axes_of(node) != Shape{1} || size % 2 == 0) return node.output(0);
  const Node x = node.input_value(0);
  const Shape shape = shape_of(x);
  const ov::Shape padding{size / 2, 0};
  const Node means =
      make_node<ov::op::v1::AvgPool>(reshape(power(x, 2), {0, 1, shape[1], -1}), ov::Strides{1, 1}, padding,
                                     padding, ov::Shape{size, 1}, false);
  const Node base =
      reshape(means, shape) * static_cast<float>(norm.get_alpha()) + static_cast<float>(norm.get_bias());
  return x * power(base, static_cast<float>(-norm.get_beta()));
}

Node squared_length(const ov::Node& node) { return sum_over(power(node.input_value(0), 2), axes_of(node)); }

Node euclidean_length(ov::Node& node) {
  return shaped(square_root(squared_length(node)), shape_of(node.output(0)));
}

Node unit_length(ov::Node& node) {
  const auto& norm = dynamic_cast<ov::op::v0::NormalizeL2&>(node);
  const Node squares = squared_length(node);
  const Node epsilon = scalar(norm.get_eps(), squares.get_element_type());
  const bool adds = norm.get_eps_mode() == ov::op::EpsMode::ADD;
  return node.input_value(0) / square_root(adds ? squares + epsilon : larger(squares, epsilon));
}

Node with_mask(const Node& scores, const ov::op::v13::ScaledDotProductAttention& node) {
  const auto type = scores.get_element_type();
  if (node.get_causal()) {
    const Shape shape = shape_of(scores);
    Matrix later = Matrix::Zero(shape[shape.size() - 2], shape.back());
    later.triangularView<Eigen::StrictlyUpper>().setConstant(masked_score);
    return scores + converted(constant(later), type);
  }
  if (node.get_input_size() < 4) return scores;
  const Node mask = node.input_value(3);
  if (mask.get_element_type() != ov::element::boolean) return scores + mask;
  return scores + where(mask, scalar(0, type), scalar(masked_score, type));
}

Node attention(ov::Node& node) {
  if (node.get_input_size() > 5) return node.output(0);
  const Node queries = node.input_value(0);
  const Node scaled = node.get_input_size() > 4
                          ? queries * node.input_value(4)
                          : queries * (1 / std::sqrt(static_cast<float>(shape_of(queries).back())));
  const Node scores = with_mask(matrix_product(scaled, node.input_value(1), false, true),
                                dynamic_cast<ov::op::v13::ScaledDotProductAttention&>(node));
  return matrix_product(make_node<ov::op::v8::Softmax>(scores, -1), node.input_value(2), false, false);
}

Expansion expansion_of(const ov::Node& node) {
  static const std::map<std::string_view, Expansion> expansions{
      {"BatchNormInference", batch_norm},
      {"ConvertLike", [](ov::Node& like) { return converted(like.input_value(0), like.get_element_type()); }},
      {"GroupNormalization", group_norm},
      {"LRN", local_response_norm},
      {"MVN", mean_variance_norm},
      {"NormalizeL2", unit_length},
      {"ReduceL2", euclidean_length},
      {"ScaledDotProductAttention", attention},
      {"SquaredDifference",
       [](ov::Node& pair) { return power(pair.input_value(0) - pair.input_value(1), 2); }},
  };
  const auto found = expansions.find(node.get_type_name());
  return found == expansions.end() || node.is_dynamic() ? nullptr : found->second;
}

/// Gives the new nodes behind `tensor` the name of the one that they replace, for messages.
void inherit_name(const Node& tensor, const ov::Node& original) {
  const ov::OutputVector inputs = original.input_values();
  if (std::ranges::find(inputs, tensor) != inputs.end()) return;
  tensor.get_node()->set_friendly_name(original.get_friendly_name());
  for (const Node& input : tensor.get_node()->input_values()) inherit_name(input, original);
}

void expand(const ov::Model& model) {
  for (const auto& node : model.get_ordered_ops()) {
    const Expansion expansion = expansion_of(*node);
    if (expansion == nullptr) continue;
    const Node replacement = expansion(*node);
    if (replacement == node->output(0)) continue;
    inherit_name(replacement, *node);
    replacement.get_tensor().add_names(node->output(0).get_names());
    for (auto consumer : node->output(0).get_target_inputs()) consumer.replace_source_output(replacement);
  }
}

void fold_constants(const std::shared_ptr<ov::Model>& model) {
  for (const auto& node : model->get_ops()) ov::pass::enable_constant_folding(node);
  ov::pass::ConstantFolding().run_on_model(model);
}

ov::Shape input_shape(const ov::Model& model, int batch) {
  if (model.inputs().size() != 1)
    throw Error("the model has {} inputs, and only one can be explained", model.inputs().size());
  ov::PartialShape shape = model.input().get_partial_shape();
  if (shape.rank().is_static() && shape.size() > 0 && shape[0].compatible(batch)) {
    shape[0] = batch;
    if (shape.is_static()) return shape.to_shape();
  }
  throw Error("the model's input has the shape {}, but must take a batch of {} and be otherwise fixed",
              model.input().get_partial_shape().to_string(), batch);
}

}  // namespace

std::shared_ptr<ov::Model> simplified_model(const ov::Model& model, int batch) {
  const auto input = std::make_shared<ov::op::v0::Parameter>(ov::element::f32, input_shape(model, batch));
  std::shared_ptr<ov::Model> copy = model.clone();
  const Node original = copy->get_parameters().front();
  for (auto consumer : original.get_target_inputs())
    consumer.replace_source_output(converted(input, original.get_element_type()));
  input->output(0).set_names(original.get_names());
  copy =
      std::make_shared<ov::Model>(ov::ResultVector{copy->get_results().front()}, ov::ParameterVector{input});
  copy->validate_nodes_and_infer_types();
  fold_constants(copy);
  expand(*copy);
  fold_constants(copy);
  return copy;
}

}  // namespace fieldmark
