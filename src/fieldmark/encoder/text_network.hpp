#pragma once

#include <functional>
#include <memory>
#include <string>

#include "fieldmark/encoder/encoder.hpp"
#include "fieldmark/encoder/tokenizer.hpp"
#include "fieldmark/runtime/graph.hpp"

namespace fieldmark {

/// What the text towers of all models share.
struct TextModel {
  std::shared_ptr<const Tokenizer> tokenizer;
  std::shared_ptr<const Safetensors> weights;
  std::string table;  ///< The tensor of token embeddings.
  int vocabulary = 0;
  int width = 0;
  int positions = 0;
  bool padded = false;  ///< Whether every phrase takes all the positions.

  /// From [batch, position, width] token embeddings to [batch, 1, dimensions]. It takes embeddings rather
  /// than ids, so that the table of the whole vocabulary stays on disk.
  std::function<Node(const Node&, Arithmetic)> graph;

  /// A row per id.
  [[nodiscard]] Matrix embeddings(std::span<const int> ids) const {
    return weights->read_rows(table, {vocabulary, width}, ids);
  }
};

std::unique_ptr<TextTower> compile_text_tower(TextModel model, Arithmetic arithmetic,
                                              const std::string& device = "CPU");

}  // namespace fieldmark
