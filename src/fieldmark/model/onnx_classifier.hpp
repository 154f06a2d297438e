#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "fieldmark/base/files.hpp"
#include "fieldmark/base/matrix.hpp"
#include "fieldmark/model/input_form.hpp"

namespace ov {
class Model;
}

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

/// The user's classifier, from its one input to its logits. Copies share the weights.
class OnnxClassifier {
 public:
  /// Reads the file, and the weights that it keeps beside it.
  static OnnxClassifier from_file(const Path& file, const InputHints& hints = {});

  /// The same for a whole ONNX file in memory. `name` stands for it in messages.
  static OnnxClassifier from_bytes(std::string_view bytes, const std::string& name,
                                   const InputHints& hints = {});

  /// The `metadata` of a file, without converting its graph.
  static std::map<std::string, std::string> metadata_of(const Path& file);

  [[nodiscard]] const InputForm& input() const;

  /// Two for a model with one logit z, which then gives -z and z.
  [[nodiscard]] int class_count() const;

  /// The names of the outputs, where the file has them.
  [[nodiscard]] const std::vector<std::string>& class_names() const;

  /// The file's metadata_props.
  [[nodiscard]] const std::map<std::string, std::string>& metadata() const;

  /// The model's own file and those of its weights.
  [[nodiscard]] const std::vector<Path>& files() const;

  /// Float32 from one input of shape [1, ...] to one output of shape [1, classes], with every shape static
  /// and no final softmax. Clone it before changing it.
  [[nodiscard]] std::shared_ptr<ov::Model> graph() const;

  /// The output of a module ("layer3", "blocks.5") or a tensor of this name. A miss lists the modules.
  [[nodiscard]] ModelLayer layer(const std::string& name) const;

  /// What the last linear layer reads.
  [[nodiscard]] ModelLayer last_hidden_layer() const;

  /// A late layer that still has positions in the image; the last hidden one where there is none.
  [[nodiscard]] ModelLayer late_layer() const;

  /// The same model up to its last hidden layer, and then `weights` (a row per class) and `bias`.
  [[nodiscard]] OnnxClassifier with_head(const Matrix& weights, const RowVector& bias,
                                         std::vector<std::string> class_names) const;

  /// Runs a row of `inputs` at a time, or many where the model is dense, on every thread. Each set of layers
  /// is compiled once.
  [[nodiscard]] ForwardPass forward(const MatrixView& inputs, const std::vector<ModelLayer>& layers) const;
  [[nodiscard]] Matrix logits(const MatrixView& inputs) const;

 private:
  struct State;
  explicit OnnxClassifier(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

}  // namespace fieldmark
