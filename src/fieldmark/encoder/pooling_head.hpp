#pragma once

#include "fieldmark/encoder/transformer.hpp"

namespace fieldmark {

/// SigLIP's pooling head: a learned probe attends to the patch tokens, and an MLP follows.
class PoolingHead {
 public:
  explicit PoolingHead(const Transformer& parts);

  /// [batch, 1, width]: the image's vector.
  [[nodiscard]] Node whole_image(const Node& tokens) const;

  /// [batch, cells, width]: for each cell of a 7 x 7 grid, the vector if the probe saw that cell alone.
  [[nodiscard]] Node regions(const Node& tokens) const;

 private:
  [[nodiscard]] Matrix probe_keys() const;

  Transformer parts_;
  std::int64_t width_;
  Matrix projections_;  ///< Of queries, keys and values, one below the other.
  Matrix biases_;
};

}  // namespace fieldmark
