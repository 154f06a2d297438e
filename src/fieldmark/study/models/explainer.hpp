#pragma once

#include "fieldmark/base/tally.hpp"
#include "fieldmark/explain/explainer.hpp"
#include "fieldmark/study/models/join.hpp"

namespace fieldmark {

/// The explanations of some items.
struct ExplainedBlock {
  std::span<const int> rows;
  Matrix values;  ///< A row each: a value for each value of the input, or for each channel of the layer.
  /// For a picture, each row summed over its channels, as a grid over the model's input. Else empty.
  std::vector<Matrix> maps;
  std::vector<InputFrame> frames;
};

/// Stops a job whose explainer cannot work, before the model is run over the data.
void check_explainer(const OnnxClassifier& classifier, const InputForm& form,
                     const std::optional<ModelLayer>& layer, const ModelOptions& options);

/// One of the four explainers, set up for a model, which must outlive it.
class ModelExplainer {
 public:
  /// With no `layer`, it explains the input.
  ModelExplainer(const JoinedModel& model, std::optional<ModelLayer> layer, const ModelOptions& options,
                 const DataOptions& data, const Progress& progress);

  /// Hands `receive` the explanations of `rows` in their order, a block at a time. `targets` has an output
  /// for every item, where -1 stands for the predicted one.
  void explain(std::span<const int> rows, std::span<const int> targets, const Progress& progress,
               const std::function<void(const ExplainedBlock&)>& receive);

  [[nodiscard]] const std::optional<ModelLayer>& layer() const { return layer_; }
  [[nodiscard]] int reference_count() const { return reference_count_; }

  /// DeepSHAP's worst so far, as in `Attributions`.
  [[nodiscard]] double completeness_error() const { return completeness_error_; }

 private:
  [[nodiscard]] Matrix explain_from_outside(const Matrix& inputs, std::span<const int> rows,
                                            std::span<const int> targets, Tally& tally) const;
  ExplainedBlock explain_block(std::span<const int> rows, std::span<const int> targets, Tally& tally);

  const JoinedModel* model_;
  std::optional<ModelLayer> layer_;
  ModelOptions options_;
  std::uint64_t seed_;
  std::unique_ptr<GraphExplainer> graph_explainer_;
  RowVector baseline_;
  int reference_count_ = 0;
  double completeness_error_ = 0;
};

/// A row of histograms for each of the block's maps.
Matrix hog_rows(const ExplainedBlock& block);

}  // namespace fieldmark
