#pragma once

#include "fieldmark/study/models/engine.hpp"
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
void check_explainer(const Predictor& classifier, const InputForm& form,
                     const std::optional<ModelLayer>& layer, const ModelOptions& options);

/// One of the four explainers, set up for a model, which must outlive it. It works on the workers of `data`
/// where there are any, with the same results.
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
  [[nodiscard]] ExplainerTask task_for(Matrix inputs, std::span<const int> rows,
                                       std::span<const int> targets) const;
  void fill(ExplainedBlock& block, Attributions found, const Progress& progress);

  const JoinedModel* model_;
  std::optional<ModelLayer> layer_;
  std::uint64_t seed_;
  std::unique_ptr<ExplainerEngine> engine_;
  int reference_count_ = 0;
  double completeness_error_ = 0;
  bool has_told_bypass_ = false;
};

/// One input or its attributions, as a grid over the picture.
Matrix summed_over_channels(const float* values, const InputForm& form);

/// A row of histograms for each of the block's maps.
Matrix hog_rows(const ExplainedBlock& block);

}  // namespace fieldmark
