#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/matrix.hpp"
#include "fieldmark/base/progress.hpp"

namespace ov {
class Model;
}

namespace fieldmark {

/// A model holds operators that have no backward rule. Explainers that need only predictions still work.
class UnsupportedOperatorError : public Error {
 public:
  using Error::Error;
};

enum class BackwardMethod : std::uint8_t {
  deepshap,  ///< DeepLIFT's rescale rule, averaged over the references.
  gradient,  ///< The logit's plain gradient. It uses no references, and has no completeness to check.
};

struct ExplainerSettings {
  BackwardMethod method = BackwardMethod::deepshap;
  /// The name of a hidden tensor, to explain by its channels. Empty for the input.
  std::string layer;
  /// Bytes of activations to hold. References that do not fit are recomputed, which changes no result.
  std::int64_t memory_budget = std::int64_t{1} << 30;
  /// A larger completeness error is a failure.
  double tolerance = 0.01;
};

/// A row per input.
struct Attributions {
  /// At the input, a value per input value, in its order. At a layer, one per channel or feature.
  Matrix relevance;
  /// At a layer with positions, relevance summed over the channels: `heat_height` x `heat_width` values, row
  /// by row, without class tokens. Gradients are first multiplied by the activations. Otherwise no columns.
  Matrix heat;
  int heat_height = 0;
  int heat_width = 0;
  Matrix logits;
  /// The largest gap between an input's summed relevance and its logit's distance from the references' mean,
  /// relative to that distance, or to 1% of the largest logit where that is more. 0 for gradients.
  double worst_error = 0;
  /// Whether a skip connection passes the layer by, so that its relevance is only a part of the logit's
  /// change. Completeness then counts both parts.
  bool is_bypassed = false;
};

/// Throws `UnsupportedOperatorError` where a `GraphExplainer` would, without references or compiling.
void check_explainable(const ov::Model& model, const ExplainerSettings& settings);

/// Explains a model's logits by a backward pass through its graph.
class GraphExplainer {
 public:
  /// `model` has one float input, whose batch is 1 or dynamic, and gives logits first; it is left unchanged.
  /// `references` has a flattened input per row. Throws `UnsupportedOperatorError` before any heavy work.
  GraphExplainer(const std::shared_ptr<ov::Model>& model, const MatrixView& references,
                 const ExplainerSettings& settings = {});
  ~GraphExplainer();

  /// Explains logit `targets[row]` of each flattened input, or the largest where that is negative. Uses every
  /// thread; neither their number nor the other rows change a row's result. A failure of completeness throws
  /// an Error that names the node.
  [[nodiscard]] Attributions explain(const MatrixView& inputs, std::span<const int> targets,
                                     const Progress& progress = {}) const;

  /// How many inputs `explain` works on at once. Callers that decode inputs in parts do best with this many.
  [[nodiscard]] int block_size() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace fieldmark
