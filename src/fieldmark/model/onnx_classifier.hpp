#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "fieldmark/base/files.hpp"
#include "fieldmark/model/predictor.hpp"

namespace ov {
class Model;
}

namespace fieldmark {

/// A classifier's graph, from its one input to its logits. Copies share the weights.
class OnnxClassifier : public Predictor {
 public:
  /// Reads the file, and the weights that it keeps beside it.
  static OnnxClassifier from_file(const Path& file, const InputHints& hints = {});

  /// The same for a whole ONNX file in memory. `name` stands for it in messages.
  static OnnxClassifier from_bytes(std::string_view bytes, const std::string& name,
                                   const InputHints& hints = {});

  /// From what `packed` gave. Its layers are known by their tensors alone.
  static OnnxClassifier unpacked(std::string_view bytes);

  /// The `metadata` of a file, without converting its graph.
  static std::map<std::string, std::string> metadata_of(const Path& file);

  [[nodiscard]] const InputForm& input() const override;

  /// Two for a model with one logit z, which then gives -z and z.
  [[nodiscard]] int class_count() const override;

  [[nodiscard]] const std::vector<std::string>& class_names() const override;

  /// The file's metadata_props.
  [[nodiscard]] std::map<std::string, std::string> metadata() const override;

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
  [[nodiscard]] ForwardPass forward(const MatrixView& inputs,
                                    const std::vector<ModelLayer>& layers) const override;

  /// The graph as it now is, with all its weights.
  [[nodiscard]] std::string packed() const override;

 private:
  struct State;
  explicit OnnxClassifier(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

/// `model` with its graph and its layers. Refuses one that has none.
const OnnxClassifier& network_of(const Predictor& model);

}  // namespace fieldmark
