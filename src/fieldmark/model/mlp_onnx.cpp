#include "fieldmark/model/mlp_onnx.hpp"

#include <fmt/core.h>

#include "fieldmark/model/onnx.pb.h"

namespace fieldmark {
namespace {

// Old enough for any runtime in use.
constexpr int ir_version = 7;
constexpr int operator_set = 13;

void declare(onnx::Value& value, const char* name, const std::vector<std::int64_t>& row_shape) {
  value.set_name(name);
  onnx::TensorType& type = *value.mutable_type()->mutable_tensor_type();
  type.set_elem_type(onnx::Tensor::FLOAT);
  type.mutable_shape()->add_dim()->set_dim_param("batch");
  for (const std::int64_t length : row_shape) type.mutable_shape()->add_dim()->set_dim_value(length);
}

/// Builds a graph in which each node reads the one before.
class Chain {
 public:
  explicit Chain(onnx::Graph& graph) : graph_(&graph) {}

  void add(const std::string& module, const std::string& operation) {
    node_ = graph_->add_node();
    node_->set_name(fmt::format("/{}/{}", module, operation));
    node_->set_op_type(operation);
    node_->add_input(value_);
    value_ = node_->name() + "_output_0";
    node_->add_output(value_);
  }

  /// A further input of the last node.
  void add_constant(const std::string& name, const float* values, const std::vector<std::int64_t>& shape) {
    onnx::Tensor& tensor = *graph_->add_initializer();
    tensor.set_name(name);
    tensor.set_data_type(onnx::Tensor::FLOAT);
    std::size_t bytes = sizeof(float);
    for (const std::int64_t length : shape) {
      tensor.add_dims(length);
      bytes *= length;
    }
    tensor.set_raw_data(values, bytes);
    node_->add_input(name);
  }

  void end_as(const char* name) { node_->set_output(0, name); }

 private:
  onnx::Graph* graph_;
  onnx::Node* node_ = nullptr;
  std::string value_ = "input";
};

void add_nodes(onnx::Graph& graph, const Mlp& mlp, bool is_flat) {
  Chain chain(graph);
  if (!is_flat) chain.add("flatten", "Flatten");
  // Not folded into the weights, where a column such as a year would lose its digits to rounding.
  if (mlp.scale.size() > 0) {
    chain.add("standardise", "Sub");
    chain.add_constant("standardise.centre", mlp.centre.data(), {mlp.centre.size()});
    chain.add("standardise", "Mul");
    chain.add_constant("standardise.scale", mlp.scale.data(), {mlp.scale.size()});
  }
  for (std::size_t index = 0; index < mlp.layers.size(); ++index) {
    const auto& [weights, bias] = mlp.layers[index];
    const bool is_hidden = index + 1 < mlp.layers.size();
    const std::string module = is_hidden ? fmt::format("hidden{}", index + 1) : "output";
    chain.add(module, "Gemm");
    chain.add_constant(module + ".weight", weights.data(), {weights.rows(), weights.cols()});
    chain.add_constant(module + ".bias", bias.data(), {bias.size()});
    if (is_hidden) chain.add(module, "Relu");
  }
  chain.end_as("logits");
}

}  // namespace

std::string mlp_to_onnx(const Mlp& mlp, const std::vector<std::int64_t>& input_shape,
                        const std::map<std::string, std::string>& metadata) {
  onnx::Model model;
  model.set_ir_version(ir_version);
  model.set_producer_name("fieldmark");
  onnx::OperatorSet& operators = *model.add_opset_import();
  operators.set_domain("");
  operators.set_version(operator_set);
  for (const auto& [key, value] : metadata) {
    onnx::Entry& entry = *model.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }
  onnx::Graph& graph = *model.mutable_graph();
  graph.set_name("mlp");
  declare(*graph.add_input(), "input", input_shape);
  declare(*graph.add_output(), "logits", {mlp.layers.back().bias.size()});
  add_nodes(graph, mlp, input_shape.size() == 1);
  return model.SerializeAsString();
}

}  // namespace fieldmark
