#pragma once

#include <memory>
#include <optional>

#include "fieldmark/model/onnx_classifier.hpp"
#include "fieldmark/study/models/feed.hpp"

namespace fieldmark {

/// A classifier, and what it makes of some items. Row n of everything here is item n of the feed.
struct JoinedModel {
  std::shared_ptr<const Predictor> classifier;
  ModelFeed feed;                        ///< Its items have the split that training drew, if it drew one.
  std::string name;                      ///< The file's; "" for a model that was trained here.
  std::vector<std::string> class_names;  ///< One for each output.
  std::vector<int> labels;               ///< The output of each item's label, or -1.
  std::vector<int> predicted;
  Rows held_out;
  std::optional<Matrix> activations;  ///< Of `JoinNeeds::activations`.

  /// For each held-out item that has a label, whether the model gives it.
  [[nodiscard]] std::vector<bool> right() const;

  /// Whether `held_out` are test or val items, and not just all there are.
  [[nodiscard]] bool is_held_out() const;

  /// "Accuracy: 97.5% on 10000 held-out images"; "" where no item has a label.
  [[nodiscard]] std::string accuracy_text() const;
};

/// The layer that `--layer` names, where "input" is none.
std::optional<ModelLayer> chosen_layer(const Predictor& classifier, const std::string& name);

/// `--layer`, or else the last hidden layer.
ModelLayer activation_layer(const Predictor& classifier, const ModelOptions& options);

/// The test items, else the val items, else all.
Rows held_out_rows(const std::vector<Item>& items);

struct JoinNeeds {
  std::optional<ModelLayer> activations;  ///< A layer to keep from the same pass.
  bool labels = false;                    ///< Whether `--head auto` gives a backbone a new head.
};

/// Runs the user's model on the feed's items, which are the dataset's, after trying it on a sample. Fills in
/// their hashes and moves unreadable ones to `skipped`.
JoinedModel join_model(Dataset& dataset, std::shared_ptr<const Predictor> classifier, ModelFeed feed,
                       const ModelOptions& options, const DataOptions& data, const JoinNeeds& needs,
                       const Progress& progress);

/// The `activation_layer` of `--model` for each item, whatever its outputs are. Treats the dataset likewise.
TrainingInputs backbone_features(Dataset& dataset, const ModelOptions& options, const DataOptions& data,
                                 const Progress& progress);

/// Trains an MLP on the items, which have their splits. `columns` is as in `ModelFeed`.
JoinedModel join_trained(std::vector<Item> items, const std::shared_ptr<const TrainingInputs>& inputs,
                         std::vector<std::string> columns, const MlpOptions& options, std::uint64_t seed,
                         const Progress& progress);

}  // namespace fieldmark
