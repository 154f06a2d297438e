#pragma once

#include <map>
#include <string>
#include <vector>

#include "fieldmark/base/matrix.hpp"
#include "fieldmark/base/workers.hpp"
#include "fieldmark/model/input_form.hpp"

namespace fieldmark {

/// A value inside a model.
struct ModelLayer {
  std::string name;    ///< The module's, as in "layer3", where the file has one; else the tensor's.
  std::string tensor;  ///< Its name in `OnnxClassifier::graph`.
  std::vector<std::int64_t> shape;  ///< For one input, without the batch axis.
  int channel_axis = 0;             ///< Into `shape`. The other axes are positions: pixels or tokens.
  /// The grid of positions that covers the image. 0 where none does.
  int grid_height = 0;
  int grid_width = 0;

  [[nodiscard]] int channels() const { return static_cast<int>(shape[channel_axis]); }
};

/// A row per input.
struct ForwardPass {
  Matrix logits;
  std::vector<Matrix> activations;  ///< For each layer that was asked for, each channel's mean.
};

/// The user's classifier, of any kind. It may be called from several threads.
class Predictor : public Portable {
 public:
  [[nodiscard]] virtual const InputForm& input() const = 0;
  [[nodiscard]] virtual int class_count() const = 0;

  /// The names of the outputs, where the model has them.
  [[nodiscard]] virtual const std::vector<std::string>& class_names() const = 0;

  /// What the model's file says of itself.
  [[nodiscard]] virtual std::map<std::string, std::string> metadata() const { return {}; }

  /// `layers` are the model's own.
  [[nodiscard]] virtual ForwardPass forward(const MatrixView& inputs,
                                            const std::vector<ModelLayer>& layers) const = 0;
  [[nodiscard]] Matrix logits(const MatrixView& inputs) const { return forward(inputs, {}).logits; }
};

}  // namespace fieldmark
