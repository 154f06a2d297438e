#pragma once

#include <openvino/core/model.hpp>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "fieldmark/runtime/network.hpp"

namespace fieldmark {

class BackwardStep;
class CompiledPasses;

/// Sends the multipliers at one node's outputs on to its inputs.
using BackwardRule = std::function<void(BackwardStep&)>;

/// By OpenVINO's name for the operator.
using BackwardRules = std::map<std::string, BackwardRule, std::less<>>;

/// DeepLIFT's rules. Without a reference, each is the operator's plain derivative.
BackwardRules standard_rules();

/// A copy of `model` with static shapes for `batch` float32 inputs, its first output alone, its constants
/// folded, and compound operators such as attention and layer norm written out. Tensors keep their names.
std::shared_ptr<ov::Model> simplified_model(const ov::Model& model, int batch = 1);

struct BackwardOptions {
  /// Where the pass ends. Left empty, at the model's input.
  Node end;
  /// How many runs of the forward graph one run of the backward graph serves.
  int rows = 1;
  /// Multipliers between the input and a reference, rather than gradients at the input.
  bool with_reference = false;
  /// Tensors for the forward graph to keep besides those that the rules read.
  std::vector<Node> also_keep;
  /// Also measure the relevance that each node loses. Needs a reference.
  bool audit = false;
};

/// Two graphs, so that a forward pass is paid for once however often it is used.
struct BackwardGraph {
  /// From the model's input to the kept tensors, as float32: its output, `also_keep`, then what rules read.
  std::shared_ptr<ov::Model> forward;
  /// Takes `rows` seeds, each shaped like the model's output; `rows` of each kept tensor; and, with a
  /// reference, one of each. Gives `rows` multipliers at the end; then, with a reference, each row's
  /// relevance that passes the end by, if any can; then, in an audit, what each node loses.
  std::shared_ptr<ov::Model> backward;
  bool end_is_bypassed = false;
  /// In an audit, a description of each node, from the model's output back.
  std::vector<std::string> audited;
};

/// The backward graph of a simplified model. Throws `UnsupportedOperatorError` where `rules` lack one.
BackwardGraph build_backward(const ov::Model& model, const BackwardRules& rules,
                             const BackwardOptions& options = {});

/// Vector-Jacobian products of a float32 model, for `batch` inputs at a time.
class VectorJacobian {
 public:
  /// From the model's outputs, a flattened row per input, to the loss's gradient there, in the same shape.
  using Seed = std::function<Matrix(const Matrix& outputs)>;

  /// The model's first axis is the batch, and is dynamic or equals `batch`.
  VectorJacobian(const ov::Model& model, int batch);
  ~VectorJacobian();

  /// The loss's gradient at `inputs`, which has `batch` flattened rows, from one forward and one backward
  /// pass. Each call uses one thread: throughput comes from calling on every thread.
  Matrix gradient(const Matrix& inputs, const Seed& seed);

 private:
  Eigen::Index batch_;
  Eigen::Index width_;
  std::unique_ptr<CompiledPasses> passes_;
};

}  // namespace fieldmark
