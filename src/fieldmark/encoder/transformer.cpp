#include "fieldmark/encoder/transformer.hpp"

#include <fmt/core.h>
#include <openvino/op/gather.hpp>
#include <openvino/op/gelu.hpp>
#include <openvino/op/matmul.hpp>
#include <openvino/op/multiply.hpp>
#include <openvino/op/mvn.hpp>
#include <openvino/op/scaled_dot_product_attention.hpp>
#include <openvino/op/softmax.hpp>
#include <openvino/op/swish.hpp>

#include <cmath>

namespace fieldmark {
namespace {

/// Each is appended to the name of what holds it.
struct LayerNames {
  const char* layers;
  const char* attention_norm;
  const char* attention_output;
  const char* mlp_norm;
  const char* widen;
  const char* narrow;
};

LayerNames names_in(const TransformerConfig& config) {
  if (config.layout == WeightLayout::open_clip)
    return {".resblocks.", ".ln_1", ".attn.out_proj", ".ln_2", ".c_fc", ".c_proj"};
  return {".layers.", ".layer_norm1", ".self_attn.out_proj", ".layer_norm2", ".fc1", ".fc2"};
}

/// `role` is q, k or v. open_clip keeps the three projections in one tensor, in that order.
Node project(const Transformer& parts, const Node& input, const std::string& layer, char role) {
  const int width = parts.config.width;
  if (parts.config.layout == WeightLayout::transformers)
    return parts.dense(input, fmt::format("{}.self_attn.{}_proj", layer, role), width);
  const auto first = static_cast<int>(std::string_view("qkv").find(role)) * width;
  const std::int64_t outputs = std::int64_t{3} * width;
  const Matrix weights = parts.weights->read(layer + ".attn.in_proj_weight", {outputs, width});
  const Matrix biases = parts.weights->read(layer + ".attn.in_proj_bias", {outputs});
  return linear(input, weights.middleRows(first, width), biases.middleCols(first, width), parts.arithmetic);
}

Node split_heads(const Node& tokens, const TransformerConfig& config) {
  return transpose(reshape(tokens, {0, 0, config.heads, config.width / config.heads}), {0, 2, 1, 3});
}

Node join_heads(const Node& mixed, const TransformerConfig& config) {
  return reshape(transpose(mixed, {0, 2, 1, 3}), {0, 0, config.width});
}

Node attend(const TransformerConfig& config, const Node& queries, const Node& keys, const Node& values,
            bool causal) {
  const Node mixed = make_node<ov::op::v13::ScaledDotProductAttention>(
      split_heads(queries, config), split_heads(keys, config), split_heads(values, config), causal);
  return join_heads(mixed, config);
}

Node keep(const Node& tokens, KeptTokens kept) {
  if (kept == KeptTokens::all) return tokens;
  return make_node<ov::op::v8::Gather>(tokens, integers({kept == KeptTokens::first ? 0 : -1}), integers({1}));
}

Node activate(const Node& input, MlpActivation activation) {
  if (activation == MlpActivation::quick_gelu)
    return make_node<ov::op::v4::Swish>(input, constant(Matrix::Constant(1, 1, 1.702F), {}));
  return make_node<ov::op::v7::Gelu>(input, activation == MlpActivation::gelu
                                                ? ov::op::GeluApproximationMode::ERF
                                                : ov::op::GeluApproximationMode::TANH);
}

}  // namespace

Node Transformer::dense(const Node& input, const std::string& name, int outputs) const {
  const std::int64_t inputs = input.get_partial_shape().rbegin()->get_length();
  return linear(input, weights->read(name + ".weight", {outputs, inputs}),
                weights->read(name + ".bias", {outputs}), arithmetic);
}

Node Transformer::layer_norm(const Node& tokens, const std::string& name) const {
  const auto parameter = [&](const char* suffix) {
    return constant(weights->read(name + suffix, {config.width}), {1, 1, config.width});
  };
  const Node normal = make_node<ov::op::v6::MVN>(tokens, integers({2}), true, config.epsilon,
                                                 ov::op::MVNEpsMode::INSIDE_SQRT);
  return add(make_node<ov::op::v1::Multiply>(normal, parameter(".weight")), parameter(".bias"));
}

Node Transformer::mlp(const Node& tokens, const std::string& name) const {
  const Node hidden = dense(tokens, name + names_in(config).widen, config.hidden_width);
  return dense(activate(hidden, config.activation), name + names_in(config).narrow, config.width);
}

std::string Transformer::layer_name(const std::string& stack, int index) const {
  return stack + names_in(config).layers + std::to_string(index);
}

Node Transformer::layer(const Node& tokens, const std::string& name, KeptTokens kept) const {
  const LayerNames names = names_in(config);
  const Node normal = layer_norm(tokens, name + names.attention_norm);
  // The last token sees all the others, so on its own it needs no mask.
  const Node mixed =
      attend(config, project(*this, keep(normal, kept), name, 'q'), project(*this, normal, name, 'k'),
             project(*this, normal, name, 'v'), config.causal && kept != KeptTokens::last);
  return feed_forward(add(keep(tokens, kept), dense(mixed, name + names.attention_output, config.width)),
                      name);
}

AttendedTokens Transformer::attend_by_size(const Node& tokens, const Node& log_sizes,
                                           const std::string& name) const {
  const LayerNames names = names_in(config);
  const Node normal = layer_norm(tokens, name + names.attention_norm);
  const Node keys = project(*this, normal, name, 'k');
  const Node values = project(*this, normal, name, 'v');
  const Node products = make_node<ov::op::v0::MatMul>(split_heads(project(*this, normal, name, 'q'), config),
                                                      split_heads(keys, config), false, true);
  const float scale = std::sqrt(static_cast<float>(config.heads) / static_cast<float>(config.width));
  const Node logits = make_node<ov::op::v1::Multiply>(products, constant(Matrix::Constant(1, 1, scale), {}));
  const Node shares = make_node<ov::op::v8::Softmax>(add(logits, log_sizes), 3);
  const Node mixed = join_heads(make_node<ov::op::v0::MatMul>(shares, split_heads(values, config)), config);
  return {add(tokens, dense(mixed, name + names.attention_output, config.width)), keys, values, shares};
}

Node Transformer::feed_forward(const Node& tokens, const std::string& name) const {
  return add(tokens, mlp(layer_norm(tokens, name + names_in(config).mlp_norm), name + ".mlp"));
}

Node Transformer::layers(Node tokens, const std::string& stack, KeptTokens kept) const {
  for (int index = 0; index < config.layers; ++index) {
    tokens = layer(tokens, layer_name(stack, index), index + 1 == config.layers ? kept : KeptTokens::all);
  }
  return tokens;
}

}  // namespace fieldmark
