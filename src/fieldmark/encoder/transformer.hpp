#pragma once

#include <cstdint>
#include <string>

#include "fieldmark/runtime/graph.hpp"

namespace fieldmark {

enum class MlpActivation : std::uint8_t { gelu_tanh, gelu, quick_gelu };

/// The library whose names a checkpoint's tensors have.
enum class WeightLayout : std::uint8_t { transformers, open_clip };

struct TransformerConfig {
  int width = 0;
  int hidden_width = 0;  ///< Inside the MLP.
  int layers = 0;
  int heads = 0;
  float epsilon = 0;  ///< Of the layer norms.
  MlpActivation activation = MlpActivation::gelu_tanh;
  WeightLayout layout = WeightLayout::transformers;
  bool causal = false;  ///< A token attends to none after it.
};

/// The positions that a layer computes.
enum class KeptTokens : std::uint8_t { all, first, last };

/// Tokens after a layer's attention, and what that attention saw.
struct AttendedTokens {
  Node tokens;
  Node keys;
  Node values;
  Node shares;  ///< [batch, head, query, key]
};

/// Builds the parts of a pre-norm transformer. Tokens have the shape [batch, position, width].
struct Transformer {
  const Safetensors* weights;
  TransformerConfig config;
  Arithmetic arithmetic;

  /// The layer `name`, with `outputs` outputs.
  [[nodiscard]] Node dense(const Node& input, const std::string& name, int outputs) const;
  [[nodiscard]] Node layer_norm(const Node& tokens, const std::string& name) const;
  [[nodiscard]] Node mlp(const Node& tokens, const std::string& name) const;

  [[nodiscard]] std::string layer_name(const std::string& stack, int index) const;
  [[nodiscard]] Node layer(const Node& tokens, const std::string& name, KeptTokens kept) const;

  /// The first half of a layer that is not causal. A token draws as much attention as the patches that it
  /// stands for would. `log_sizes` has the logarithms of their numbers, as [batch, 1, 1, position].
  [[nodiscard]] AttendedTokens attend_by_size(const Node& tokens, const Node& log_sizes,
                                              const std::string& name) const;

  /// The second half of a layer.
  [[nodiscard]] Node feed_forward(const Node& tokens, const std::string& name) const;

  /// All the layers under `stack`. The last computes only the `kept` positions.
  [[nodiscard]] Node layers(Node tokens, const std::string& stack, KeptTokens kept) const;

  /// The same parts in float32, for those that run once per input, where int8 would only add noise.
  [[nodiscard]] Transformer unquantised() const { return {weights, config, Arithmetic::float32}; }
};

}  // namespace fieldmark
