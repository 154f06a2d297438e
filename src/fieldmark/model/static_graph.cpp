#include "fieldmark/model/static_graph.hpp"

#include <openvino/frontend/manager.hpp>
#include <openvino/op/concat.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/reshape.hpp>
#include <openvino/op/util/binary_elementwise_arithmetic.hpp>
#include <openvino/op/util/unary_elementwise_arithmetic.hpp>
#include <openvino/pass/constant_folding.hpp>

#include <algorithm>
#include <set>
#include <sstream>

#include "fieldmark/data/text.hpp"
#include "fieldmark/model/word_lists.hpp"

namespace fieldmark {
namespace {

using ov::op::v0::Constant;

/// OpenVINO's messages hold the places in its source that they passed through, and then the cause.
std::string cause_of(const std::exception& failure) {
  constexpr std::string_view unknown = "No conversion rule found for operations: ";
  constexpr std::size_t longest = 300;
  std::string cause;
  for (const std::string& line : split_at(failure.what(), '\n')) {
    if (const auto at = line.find(unknown); at != std::string::npos)
      return fmt::format("it uses operators that OpenVINO cannot run: {}", line.substr(at + unknown.size()));
    if (line.find("src/") == std::string::npos) cause += line + " ";
  }
  return fmt::format("OpenVINO cannot read it: {}", tidy_spaces(cause).substr(0, longest));
}

GraphPointer convert(std::string bytes, const Path& file) {
  std::istringstream stream(std::move(bytes));
  ov::frontend::FrontEndManager manager;
  const auto reader = manager.load_by_framework("onnx");
  return reader->convert(reader->load(static_cast<std::istream*>(&stream), file.string()));
}

bool is_other_float(const ov::element::Type& type) { return type.is_real() && type != ov::element::f32; }

void make_float32(ov::Model& graph) {
  graph.get_parameters().front()->set_element_type(ov::element::f32);
  for (const auto& node : graph.get_ordered_ops()) {
    const auto constant = ov::as_type_ptr<Constant>(node);
    if (constant && is_other_float(constant->get_element_type())) {
      node->output(0).replace(
          Constant::create(ov::element::f32, node->get_shape(), constant->cast_vector<float>()));
      continue;
    }
    const auto cast = ov::as_type_ptr<ov::op::v0::Convert>(node);
    if (cast && is_other_float(cast->get_destination_type())) cast->set_destination_type(ov::element::f32);
    node->revalidate_and_infer_types();
    if (cast && cast->get_destination_type() == cast->get_input_element_type(0)) {
      cast->input_value(0).add_names(cast->output(0).get_names());
      for (auto reader : cast->output(0).get_target_inputs())
        reader.replace_source_output(cast->input_value(0));
    }
  }
}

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

void name_values(const ov::Model& graph, std::string_view prefix) {
  int count = 0;
  for (const auto& node : graph.get_ordered_ops()) {
    for (auto value : node->outputs()) {
      if (value.get_partial_shape().is_dynamic())
        throw Error("the shape of its {} depends on the input's values", node->get_type_name());
      ++count;
      if (value.get_names().empty()) value.set_names({fmt::format("{}_{}", prefix, count)});
    }
  }
}

GraphPointer import_graph(std::string bytes, const Path& file) {
  try {
    GraphPointer graph = convert(std::move(bytes), file);
    make_float32(*graph);
    ov::pass::ConstantFolding().run_on_model(graph);
    graph->validate_nodes_and_infer_types();
    name_values(*graph, "value");
    return graph;
  } catch (const ov::Exception& failure) {
    throw Error("{}", cause_of(failure));
  }
}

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
