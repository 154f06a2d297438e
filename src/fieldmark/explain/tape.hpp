#pragma once

#include <map>
#include <set>
#include <string>

#include "fieldmark/explain/algebra.hpp"
#include "fieldmark/explain/backward.hpp"

// In the backward graph, a tensor of the model has a first axis of rows, a row per input. Where the tensor's
// own first axis is 1, the rows take its place, so that convolutions see their usual four axes.
namespace fieldmark {

/// The backward graph's shape for `rows` tensors of this shape.
Shape stacked(Shape shape, std::int64_t rows);

/// The rows of `values`, each in exactly this shape.
Node each_shaped(const Node& values, Shape shape);

/// `shape` with ones in front, up to `rank`.
Shape with_rank(Shape shape, std::size_t rank);

/// "Relu 'name'", for messages.
std::string describe_node(const ov::Node& node);

/// A tensor at the inputs and at the reference. For a gradient, and for a constant, the two are one node.
struct ValuePair {
  Node input;
  Node reference;

  [[nodiscard]] bool coincide() const { return input == reference; }
  [[nodiscard]] Node change() const { return input - reference; }
  [[nodiscard]] Node midpoint() const { return coincide() ? input : (input + reference) * 0.5F; }

  /// `function` of each.
  [[nodiscard]] ValuePair map(const std::function<Node(const Node&)>& function) const;
};

/// What a backward graph needs from the forward pass, and the multipliers that have reached each tensor.
class BackwardTape {
 public:
  BackwardTape(const ov::Model& model, int rows, bool with_reference);

  [[nodiscard]] int rows() const { return rows_; }

  /// Whether `tensor` depends on the model's input.
  [[nodiscard]] bool varies(const Node& tensor) const { return !fixed_.contains(tensor.get_node()); }

  /// Has the forward graph keep `tensor`, unless it is fixed.
  ValuePair values(const Node& tensor);

  /// Adds to the multipliers at `tensor`.
  void send(const Node& tensor, const Node& multipliers);

  /// Each row's sum of multipliers × change at `tensor`, as one column.
  Node relevance(const Node& tensor, const Node& multipliers);

  [[nodiscard]] bool reached(const Node& tensor) const { return multipliers_.contains(tensor); }
  [[nodiscard]] const Node& multipliers(const Node& tensor) const { return multipliers_.at(tensor); }

  /// The tensors to keep, in the order of first use.
  [[nodiscard]] const ov::OutputVector& kept() const { return kept_; }

  /// The backward graph's inputs for them: at the inputs, then at the reference.
  [[nodiscard]] ov::ParameterVector parameters() const;

 private:
  int rows_;
  bool with_reference_;
  std::set<const ov::Node*> fixed_;
  ov::OutputVector kept_;
  std::map<Node, ValuePair> values_;
  std::map<Node, Node> multipliers_;
};

/// One node of the model, as its rule sees it.
class BackwardStep {
 public:
  BackwardStep(BackwardTape& tape, std::shared_ptr<ov::Node> node) : tape_(&tape), node_(std::move(node)) {}

  [[nodiscard]] const ov::Node& node() const { return *node_; }
  [[nodiscard]] int rows() const { return tape_->rows(); }
  [[nodiscard]] int input_count() const { return static_cast<int>(node_->get_input_size()); }
  [[nodiscard]] Node input(int index = 0) const { return node_->input_value(index); }
  [[nodiscard]] Node output(int index = 0) const { return node_->output(index); }
  [[nodiscard]] bool varies(int index) const { return tape_->varies(input(index)); }

  /// The node as `Operation`. Another version of the operator is refused.
  template <typename Operation>
  [[nodiscard]] const Operation& as() const {
    const auto* operation = dynamic_cast<const Operation*>(node_.get());
    if (operation == nullptr) refuse("in this version");
    return *operation;
  }

  /// An input that must be a Constant.
  [[nodiscard]] Node constant_input(int index) const;

  [[nodiscard]] bool reached(int index) const { return tape_->reached(output(index)); }
  [[nodiscard]] const Node& multipliers(int index = 0) const { return tape_->multipliers(output(index)); }

  /// The values of a tensor of the model, or of a new node on top of one.
  ValuePair values(const Node& tensor) { return tape_->values(tensor); }

  /// The same, shaped to broadcast against `multipliers()`.
  ValuePair operand(const Node& tensor);
  ValuePair operand(int index = 0) { return operand(input(index)); }

  /// Passes on multipliers that hold the rows of an input, in any shape. A fixed input takes none.
  void send(int index, const Node& multipliers);

  /// The same for multipliers in the output's shape, to which the input was broadcast.
  void send_to_operand(int index, const Node& multipliers);

  /// Each row's relevance at the outputs, less what the rule has passed on. A sound rule loses none.
  Node lost_relevance();

  /// Throws `UnsupportedOperatorError`: there is no rule for this node under this condition.
  [[noreturn]] void refuse(std::string_view condition) const;

 private:
  [[nodiscard]] Shape operand_shape(const Node& tensor, std::int64_t rows) const;

  BackwardTape* tape_;
  std::shared_ptr<ov::Node> node_;
  std::vector<std::pair<Node, Node>> sent_;  ///< Tensors and their multipliers.
};

}  // namespace fieldmark
