#pragma once

#include <openvino/core/model.hpp>

#include <memory>
#include <optional>

#include "fieldmark/explain/backward.hpp"
#include "fieldmark/explain/dense_entry.hpp"
#include "fieldmark/explain/explainer.hpp"
#include "fieldmark/explain/layer_sums.hpp"

namespace fieldmark {

/// The graphs for explaining one model in one way, and how the work is divided. Whatever sets the order of a
/// sum follows from the model alone, so that threads, budget and the other inputs change no result.
struct ExplanationPlan {
  ExplanationPlan(const ov::Model& original, const ExplainerSettings& settings, Eigen::Index reference_count);

  std::shared_ptr<ov::Model> model;  ///< Simplified.
  Node end;                          ///< The tensor to explain.
  std::optional<LayerSums> layer;
  std::optional<DenseEntry> dense_entry;
  BackwardGraph graph;
  std::size_t end_index = 0;  ///< Among the kept tensors, the one whose change relevance multiplies.

  int rows = 1;          ///< Inputs per backward pass.
  int forward_rows = 1;  ///< Inputs per forward pass.
  /// Reference r is summed in lane r % lanes, so that a few inputs can still occupy many threads.
  int lanes = 1;

  int block_size = 1;             ///< Inputs whose activations are held at once.
  Eigen::Index cached_count = 0;  ///< References whose activations are held for good.
  Eigen::Index chunk_size = 1;    ///< How many of the others are held at once.
};

}  // namespace fieldmark
