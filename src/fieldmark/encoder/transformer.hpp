#pragma once

#include <string>

#include "fieldmark/runtime/graph.hpp"

namespace fieldmark {

struct TransformerConfig {
  int width = 0;
  int hidden_width = 0;  ///< Inside the MLP.
  int layers = 0;
  int heads = 0;
  float epsilon = 0;  ///< Of the layer norms.
};

/// Builds the parts of a pre-norm transformer from weights named as in the transformers library.
/// Tokens have the shape [batch, position, width].
struct Transformer {
  const Safetensors* weights;
  TransformerConfig config;
  Arithmetic arithmetic;

  /// The layer `name`, with `outputs` outputs.
  [[nodiscard]] Node dense(const Node& input, const std::string& name, int outputs) const;
  [[nodiscard]] Node layer_norm(const Node& tokens, const std::string& name) const;
  [[nodiscard]] Node mlp(const Node& tokens, const std::string& name) const;

  /// Multi-head attention between projected tokens.
  [[nodiscard]] Node attend(const Node& queries, const Node& keys, const Node& values) const;

  /// All the layers under `name`. With `last_token_only` the final layer computes no other position.
  [[nodiscard]] Node layers(Node tokens, const std::string& name, bool last_token_only) const;

  /// The same parts in float32, for those that run once per input, where int8 would only add noise.
  [[nodiscard]] Transformer unquantised() const { return {weights, config, Arithmetic::float32}; }
};

}  // namespace fieldmark
