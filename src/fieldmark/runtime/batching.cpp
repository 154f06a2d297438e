#include "fieldmark/runtime/batching.hpp"

#include <openvino/op/concat.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/reshape.hpp>
#include <openvino/op/util/binary_elementwise_arithmetic.hpp>
#include <openvino/op/util/unary_elementwise_arithmetic.hpp>

#include <algorithm>
#include <set>

namespace fieldmark {
namespace {

using ov::op::v0::Constant;

/// Exporters write the batch's size into the targets of Reshape, and into a transformer's class token.
void rebatch(ov::Node& node, const ov::Shape& before, std::size_t from, std::size_t to) {
  if (ov::is_type<ov::op::v1::Reshape>(&node) && !before.empty()) {
    ov::Shape after = before;
    after[0] = before[0] * to / from;
    node.set_argument(1, Constant::create(ov::element::i64, {after.size()}, after));
  }
  if (!ov::is_type<ov::op::v0::Concat>(&node) || to != 1) return;
  for (auto input : node.inputs()) {
    const auto part = ov::as_type_ptr<Constant>(input.get_source_output().get_node_shared_ptr());
    if (!part || input.get_shape()[0] != from) continue;
    ov::Shape first = input.get_shape();
    first[0] = 1;
    input.replace_source_output(
        std::make_shared<Constant>(part->get_element_type(), first, part->get_data_ptr()));
  }
}

bool keeps_rows_apart(const ov::Node& node) {
  static const std::set<std::string_view> plain{"Parameter", "Result",  "Reshape",     "Gelu",
                                                "MaxPool",   "AvgPool", "Convolution", "BatchNormInference"};
  if (plain.contains(node.get_type_name()) || ov::is_type<ov::op::util::UnaryElementwiseArithmetic>(&node))
    return true;
  if (node.get_type_name() == std::string_view("MatMul")) return is_constant(node.input_value(1));
  const auto has_batch_first = [&](const ov::Output<ov::Node>& value) {
    return is_constant(value) || value.get_shape().size() == node.get_output_shape(0).size();
  };
  return ov::is_type<ov::op::util::BinaryElementwiseArithmetic>(&node) &&
         std::ranges::all_of(node.input_values(), has_batch_first);
}

}  // namespace

bool is_constant(const ov::Output<ov::Node>& value) { return ov::is_type<Constant>(value.get_node()); }

GraphPointer with_batch(const ov::Model& graph, std::size_t from, std::size_t to) {
  GraphPointer copy = graph.clone();
  ov::Shape shape = copy->input().get_shape();
  shape[0] = to;
  copy->get_parameters().front()->set_partial_shape(shape);
  try {
    for (const auto& node : copy->get_ordered_ops()) {
      if (is_constant(node->output(0))) continue;
      // A Result shares the shape of the node before it, which has already changed.
      const bool is_result = ov::is_type<ov::op::v0::Result>(node);
      const ov::Shape before = node->get_output_shape(0);
      rebatch(*node, before, from, to);
      node->revalidate_and_infer_types();
      if (!is_result && shape_size(node->get_output_shape(0)) * from != shape_size(before) * to)
        return nullptr;
    }
  } catch (const ov::Exception&) {
    return nullptr;
  }
  return copy;
}

bool gains_from_batches(const ov::Model& graph) {
  constexpr std::size_t most_values = 1 << 15;
  return std::ranges::all_of(graph.get_ordered_ops(), [](const auto& node) {
    const ov::Shape& shape = node->get_output_shape(0);
    return is_constant(node->output(0)) ||
           (shape.size() > 1 && shape[0] == 1 && shape_size(shape) <= most_values && keeps_rows_apart(*node));
  });
}

ov::Output<ov::Node> find_value(const ov::Model& graph, const std::string& name) {
  for (const auto& node : graph.get_ordered_ops()) {
    for (const auto& value : node->outputs()) {
      if (!is_constant(value) && value.get_names().contains(name)) return value;
    }
  }
  return {};
}

}  // namespace fieldmark
