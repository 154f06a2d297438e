#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "fieldmark/base/matrix.hpp"
#include "fieldmark/base/progress.hpp"

namespace fieldmark {

struct MlpOptions {
  std::string hidden = "128,128,64";
  int epochs = 0;
  int batch_size = 64;
  double learning_rate = 0;
  double l2 = 1;

  static void fields(auto& self, auto&& visit) {
    visit("hidden", self.hidden, "The sizes of the hidden layers to train; none gives a linear model");
    visit("epochs", self.epochs, "Passes over the training rows; 0 suits their number");
    visit("batch-size", self.batch_size, "Rows in each step of training");
    visit("learning-rate", self.learning_rate, "Adam's first step size, which then falls; 0 suits the model");
    visit("l2", self.l2, "The penalty on large weights, as 1 / C in scikit-learn");
  }

  void check() const;
  [[nodiscard]] std::vector<int> hidden_sizes() const;

  [[nodiscard]] double first_rate() const;

  /// How many passes are made over so many rows.
  [[nodiscard]] int epochs_for(std::size_t rows) const;
};

struct MlpLayer {
  Matrix weights;  ///< inputs x outputs.
  RowVector bias;
};

/// Dense layers with a ReLU after all but the last.
struct Mlp {
  /// The first layer sees (input - centre) * scale. Both are empty where it sees the input as it is.
  RowVector centre;
  RowVector scale;
  std::vector<MlpLayer> layers;

  /// What the first `depth` layers give for each row of `inputs`.
  [[nodiscard]] Matrix activations(const MatrixView& inputs, std::size_t depth) const;
  [[nodiscard]] Matrix logits(const MatrixView& inputs) const { return activations(inputs, layers.size()); }

  /// The first layer with `centre` and `scale` worked into it, for inputs as they are.
  [[nodiscard]] MlpLayer folded_first_layer() const;

  /// The class of each row's highest logit.
  [[nodiscard]] std::vector<int> classify(const MatrixView& inputs) const;
};

/// What to learn.
struct MlpLesson {
  std::span<const int> labels;  ///< One for each row of the inputs, from 0 to `classes` - 1.
  std::span<const int> rows;    ///< The rows to learn from. No other is looked at.
  int classes = 0;
  bool is_pixels = false;  ///< Pixels from 0 to 1 are left unscaled where most of them are 0.
  std::uint64_t seed = 0;
};

/// Minimises cross-entropy with Adam. The result has the same bits on any number of threads.
Mlp train_mlp(const MatrixView& inputs, const MlpLesson& lesson, const MlpOptions& options,
              const Progress& progress = {});

}  // namespace fieldmark
