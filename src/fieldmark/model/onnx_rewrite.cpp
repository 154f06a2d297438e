#include "fieldmark/model/onnx_rewrite.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <span>

#include "fieldmark/base/error.hpp"

namespace fieldmark {
namespace {

constexpr std::string_view scikit_domain = "ai.onnx.ml";

const onnx::Attribute& attribute(const onnx::Node& node, std::string_view name) {
  const auto found = std::ranges::find(node.attribute(), name, &onnx::Attribute::name);
  return found == node.attribute().end() ? onnx::Attribute::default_instance() : *found;
}

bool is_one_of(const onnx::Node& node, std::initializer_list<std::string_view> types) {
  return !node.input().empty() && std::ranges::count(types, node.op_type()) > 0;
}

/// Follows a model's outputs back, through all that only turns logits into probabilities or labels.
class Tail {
 public:
  explicit Tail(const onnx::Graph& graph) {
    // Only earlier nodes count, so that a graph with a cycle cannot be followed for ever.
    std::set<std::string> read;
    for (const onnx::Node& node : graph.node()) {
      read.insert(node.input().begin(), node.input().end());
      for (const std::string& output : node.output()) {
        if (!read.contains(output)) makers_[output] = &node;
      }
    }
  }

  [[nodiscard]] const onnx::Node& maker(const std::string& value) const {
    const auto found = makers_.find(value);
    return found == makers_.end() ? onnx::Node::default_instance() : *found->second;
  }

  /// The probabilities behind an output, or its logits where it has none.
  [[nodiscard]] std::string scores(std::string value) const {
    while (const std::string* inner = wrapped(maker(value))) value = *inner;
    return value;
  }

  [[nodiscard]] std::string logits(const std::string& output) const {
    std::string value = scores(output);
    while (squashes(value)) value = maker(value).input(0);
    return value;
  }

  /// How much an output looks like a classifier's, among features and other extras.
  [[nodiscard]] int likeness(const std::string& output) const {
    const bool is_named = output.find("logit") != std::string::npos;
    const bool is_linear = is_one_of(maker(logits(output)), {"Gemm", "MatMul", "Add", "LinearClassifier"});
    return (is_named || squashes(scores(output)) ? 2 : 0) + (is_linear ? 1 : 0);
  }

 private:
  [[nodiscard]] bool squashes(const std::string& value) const {
    return is_one_of(maker(value), {"Softmax", "LogSoftmax", "Sigmoid"});
  }

  [[nodiscard]] const std::string* wrapped(const onnx::Node& node) const {
    if (is_one_of(node,
                  {"Identity", "Cast", "Reshape", "Flatten", "Squeeze", "ArgMax", "ZipMap", "Normalizer"}))
      return &node.input(0);
    if (is_one_of(node, {"Log", "Exp", "Div"}) && squashes(node.input(0))) return &node.input(0);
    if (node.input_size() != 2) return nullptr;
    const onnx::Node& first = maker(node.input(0));
    const bool is_complement =
        first.op_type() == "Sub" && first.input_size() == 2 && first.input(1) == node.input(1);
    const bool is_pair = node.op_type() == "Concat" && is_complement;
    const bool is_label = node.op_type() == "ArrayFeatureExtractor";
    return is_pair || is_label ? &node.input(1) : nullptr;
  }

  std::map<std::string, const onnx::Node*> makers_;
};

/// The nodes that `output` depends on, in their order.
std::vector<onnx::Node> nodes_before(onnx::Graph& graph, const std::string& output) {
  std::set<std::string> needed{output};
  std::vector<onnx::Node> nodes;
  bool has_branches = false;  // These read values without listing them as inputs.
  for (int index = graph.node_size() - 1; index >= 0; --index) {
    onnx::Node& node = *graph.mutable_node(index);
    const auto is_needed = [&](const std::string& value) { return needed.contains(value); };
    if (!has_branches && std::ranges::none_of(node.output(), is_needed)) continue;
    has_branches = has_branches || std::ranges::any_of(node.attribute(), &onnx::Attribute::has_g);
    needed.insert(node.input().begin(), node.input().end());
    nodes.push_back(std::move(node));
  }
  std::ranges::reverse(nodes);
  return nodes;
}

/// Appends standard nodes in the place of one of scikit-learn's.
class Restatement {
 public:
  Restatement(onnx::Graph& graph, const onnx::Node& node) : graph_(&graph), value_(node.input(0)) {
    onnx::Attribute& type = *step("Cast").add_attribute();
    type.set_name("to");
    type.set_type(onnx::Attribute::INT);
    type.set_i(onnx::Tensor::FLOAT);
  }

  /// Applies a binary operator to the value so far and a constant, if that has any values.
  void apply(const char* operation, std::span<const float> values,
             const std::vector<std::int64_t>& shape = {}) {
    if (values.empty()) return;
    onnx::Tensor& tensor = *graph_->add_initializer();
    tensor.set_name(fmt::format("fieldmark_constant_{}", graph_->initializer_size()));
    tensor.set_data_type(onnx::Tensor::FLOAT);
    tensor.mutable_dims()->Add(shape.begin(), shape.end());
    if (shape.empty()) tensor.add_dims(std::ssize(values));
    tensor.set_raw_data(values.data(), values.size_bytes());
    step(operation).add_input(tensor.name());
  }

  void finish(const std::string& output) { graph_->mutable_node()->rbegin()->set_output(0, output); }

 private:
  onnx::Node& step(const char* operation) {
    onnx::Node& node = *graph_->add_node();
    node.set_op_type(operation);
    node.add_input(value_);
    value_ = fmt::format("fieldmark_value_{}", graph_->node_size());
    node.add_output(value_);
    return node;
  }

  onnx::Graph* graph_;
  std::string value_;
};

std::span<const float> floats(const onnx::Node& node, std::string_view name) {
  const auto& values = attribute(node, name).floats();
  return {values.data(), static_cast<std::size_t>(values.size())};
}

/// Its scores are taken before `post_transform`, so they are logits.
void restate_linear_classifier(Restatement& steps, const onnx::Node& node) {
  const auto coefficients = floats(node, "coefficients");
  const auto intercepts = floats(node, "intercepts");
  if (intercepts.empty() || coefficients.size() % intercepts.size() != 0)
    throw Error("the coefficients of its LinearClassifier do not fit the intercepts");
  const auto classes = std::ssize(intercepts);
  const auto columns = std::ssize(coefficients) / classes;
  std::vector<float> weights(coefficients.size());
  for (int index = 0; index < std::ssize(weights); ++index)
    weights[(index % columns * classes) + (index / columns)] = coefficients[index];
  steps.apply("MatMul", weights, {columns, classes});
  steps.apply("Add", intercepts);
}

void restate(onnx::Graph& graph, const onnx::Node& node, const std::string& logits) {
  if (!is_one_of(node, {"Scaler", "LinearClassifier"})) {
    throw Error(
        "it uses the operator {}, which cannot be run. Of scikit-learn's models, MLPClassifier and the "
        "linear "
        "classifiers can, with or without a scaler",
        node.op_type());
  }
  if (node.output().empty()) throw Error("its {} has no output", node.op_type());
  Restatement steps(graph, node);
  if (node.op_type() == "Scaler") {
    steps.apply("Sub", floats(node, "offset"));
    steps.apply("Mul", floats(node, "scale"));
    return steps.finish(node.output(0));
  }
  if (std::ranges::count(node.output(), logits) == 0)
    throw Error("more follows its LinearClassifier than a softmax, which is not supported");
  restate_linear_classifier(steps, node);
  steps.finish(logits);
}

/// scikit-learn's exporter may list the standard set twice, or at a version from before broadcasting.
void keep_standard_set(onnx::Model& model) {
  constexpr std::int64_t oldest = 9;
  std::int64_t version = oldest;
  for (const onnx::OperatorSet& set : model.opset_import()) {
    if (set.domain().empty()) version = std::max(version, set.version());
  }
  model.clear_opset_import();
  model.add_opset_import()->set_version(version);
}

std::vector<std::string> texts(const auto& values) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const auto& value : values) names.push_back(fmt::format("{}", value));
  return names;
}

}  // namespace

std::vector<std::string> listed_class_names(const onnx::Graph& graph) {
  for (const onnx::Node& node : graph.node()) {
    for (const onnx::Attribute& list : node.attribute()) {
      if (list.name().starts_with("classlabels_"))
        return list.strings().empty() ? texts(list.ints()) : texts(list.strings());
    }
  }
  for (const onnx::Node& node : graph.node()) {
    if (!is_one_of(node, {"ArrayFeatureExtractor"})) continue;
    const auto list = std::ranges::find(graph.initializer(), node.input(0), &onnx::Tensor::name);
    if (list == graph.initializer().end()) continue;
    if (!list->string_data().empty()) return texts(list->string_data());
    return list->int32_data().empty() ? texts(list->int64_data()) : texts(list->int32_data());
  }
  return {};
}

void end_at_logits(onnx::Model& model) {
  onnx::Graph& graph = *model.mutable_graph();
  if (graph.output().empty()) throw Error("it has no output");
  const Tail tail(graph);
  const auto likeness = [&](const onnx::Value& output) { return tail.likeness(output.name()); };
  const std::string logits = tail.logits(std::ranges::max_element(graph.output(), {}, likeness)->name());

  std::vector<onnx::Node> nodes = nodes_before(graph, logits);
  graph.clear_node();
  for (onnx::Node& node : nodes) {
    if (node.domain() == scikit_domain) {
      restate(graph, node, logits);
    } else {
      *graph.add_node() = std::move(node);
    }
  }
  if (std::ranges::count(model.opset_import(), scikit_domain, &onnx::OperatorSet::domain) > 0)
    keep_standard_set(model);
  graph.clear_value_info();
  graph.clear_output();
  graph.add_output()->set_name(logits);
}

}  // namespace fieldmark
