#pragma once

#include <memory>
#include <optional>
#include <span>

#include "fieldmark/study/inputs/views.hpp"
#include "fieldmark/study/models/options.hpp"

namespace fieldmark {

/// As in result.json.
struct ModelSummary {
  std::string name;  ///< The file's; "" for a model that was trained here.
  double accuracy = 0;
  int images = 0;            ///< How many the accuracy is over: the held-out ones, or all where none are.
  bool is_held_out = false;  ///< False where the model may have been trained on those images.
  std::string explainer;     ///< "" until `explanations` is called.
  std::string layer;         ///< Of the last view that was made; "" for the input.
  double completeness_error = 0;  ///< DeepSHAP's worst so far, relative; 0 for other explainers.
};

/// What speaks for a class (positive) or against it in some items, a row for each.
struct CoarseMaps {
  /// For images, each row is this grid over the whole image, with zeros where the model saw nothing.
  int width = 0;
  int height = 0;
  std::vector<std::string> columns;  ///< For a table, the name of each value instead.
  Matrix values;                     ///< Empty where the inputs are vectors with neither.
};

/// A classifier joined to a dataset. Row n of everything here is item n of the dataset as the session left
/// it.
class ModelSession {
 public:
  /// Runs `--model` on the items, or else trains a model on those that are not held out. Fills in the items'
  /// hashes, and moves unreadable items to `skipped`. Tells the accuracy, and stops where that suggests a
  /// mistake. With `will_explain`, an explainer that cannot work is refused first.
  ModelSession(Dataset& dataset, const ModelOptions& options, const DataOptions& data,
               const Progress& progress, bool will_explain = false);

  /// The dataset's, with the split that was drawn if anything was trained.
  [[nodiscard]] const std::vector<Item>& items() const;

  /// The model's classes, one for each output.
  [[nodiscard]] const std::vector<std::string>& class_names() const;

  /// For each item, the output of its label, or -1 where it has none.
  [[nodiscard]] const std::vector<int>& labels() const;

  /// For each item, the output with the largest logit.
  [[nodiscard]] const std::vector<int>& predicted() const;

  /// The rows that the accuracy is over, ascending. For the user's model: the test images, else the val
  /// images, else all.
  [[nodiscard]] const Rows& held_out() const;

  [[nodiscard]] ModelSummary summary() const;

  /// How it is given pictures. Nothing where its inputs are rows of numbers.
  [[nodiscard]] std::optional<Framing> framing() const;

  /// `--layer`, or else the last hidden layer, with each channel averaged over its positions. `rows` ascend.
  [[nodiscard]] View activations(std::span<const int> rows);

  /// The same for every item and whatever `--layer` is, for telling copies apart.
  [[nodiscard]] View hidden_values() const;

  /// Why each of `rows`, which ascend, gets the logit of its entry in `targets`, which has an output for
  /// every item (`labels` or `predicted`; -1 stands for the predicted one).
  [[nodiscard]] View explanations(std::span<const int> rows, std::span<const int> targets);

  /// The same as maps, for any rows. Those that `explanations` has seen with the same target cost nothing.
  [[nodiscard]] CoarseMaps heat_maps(std::span<const int> rows, std::span<const int> targets);

 private:
  friend class TrainingGround;
  struct State;
  explicit ModelSession(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

/// Inputs that are read once, on which many models are then trained. With `--model` they are that model's
/// last hidden layer.
class TrainingGround {
 public:
  /// Treats the dataset as `ModelSession` does.
  TrainingGround(Dataset& dataset, const ModelOptions& options, const DataOptions& data,
                 const Progress& progress);

  /// The dataset's, each with its split.
  [[nodiscard]] const std::vector<Item>& items() const { return items_; }

  /// The rows that no model is trained on, ascending.
  [[nodiscard]] Rows held_out() const;

  /// As the models see them: a table's columns are not standardised.
  [[nodiscard]] Matrix inputs(std::span<const int> rows) const { return take_rows(inputs_->values, rows); }

  /// An MLP for these classes, which it sorts by name. It reads no file, uses no workers, and may be called
  /// from several threads.
  [[nodiscard]] ModelSession trained(const Classes& classes, const Progress& progress) const;

 private:
  ModelOptions options_;
  DataOptions data_;
  std::shared_ptr<const TrainingInputs> inputs_;
  std::vector<Item> items_;
  std::vector<std::string> columns_;
};

/// `data` with the feature columns that `--model` names, where `train` wrote that from a table.
DataOptions with_model_columns(DataOptions data, const ModelOptions& options);

}  // namespace fieldmark
