#include "fieldmark/encoder/transformer.hpp"

#include <fmt/core.h>
#include <openvino/op/gather.hpp>
#include <openvino/op/gelu.hpp>
#include <openvino/op/multiply.hpp>
#include <openvino/op/mvn.hpp>
#include <openvino/op/scaled_dot_product_attention.hpp>

namespace fieldmark {
namespace {

Node last_token(const Node& tokens) {
  const std::int64_t positions = tokens.get_partial_shape()[1].get_length();
  return make_node<ov::op::v8::Gather>(tokens, integers({positions - 1}), integers({1}));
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
  const Node hidden = dense(tokens, name + ".fc1", config.hidden_width);
  return dense(make_node<ov::op::v7::Gelu>(hidden, ov::op::GeluApproximationMode::TANH), name + ".fc2",
               config.width);
}

Node Transformer::attend(const Node& queries, const Node& keys, const Node& values) const {
  const auto by_head = [&](const Node& tokens) {
    return transpose(reshape(tokens, {0, 0, config.heads, config.width / config.heads}), {0, 2, 1, 3});
  };
  const Node mixed = make_node<ov::op::v13::ScaledDotProductAttention>(by_head(queries), by_head(keys),
                                                                       by_head(values), false);
  return reshape(transpose(mixed, {0, 2, 1, 3}), {0, 0, config.width});
}

Node Transformer::layers(Node tokens, const std::string& name, bool last_token_only) const {
  for (int index = 0; index < config.layers; ++index) {
    const std::string layer = fmt::format("{}.layers.{}", name, index);
    const auto project = [&](const Node& input, const char* role) {
      return dense(input, fmt::format("{}.self_attn.{}_proj", layer, role), config.width);
    };
    const auto wanted = [&](const Node& all) {
      return last_token_only && index + 1 == config.layers ? last_token(all) : all;
    };
    const Node normal = layer_norm(tokens, layer + ".layer_norm1");
    const Node mixed = attend(project(wanted(normal), "q"), project(normal, "k"), project(normal, "v"));
    tokens = add(wanted(tokens), project(mixed, "out"));
    tokens = add(tokens, mlp(layer_norm(tokens, layer + ".layer_norm2"), layer + ".mlp"));
  }
  return tokens;
}

}  // namespace fieldmark
