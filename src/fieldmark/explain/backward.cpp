#include "fieldmark/explain/backward.hpp"

#include <fmt/ranges.h>
#include <openvino/op/concat.hpp>

#include <algorithm>
#include <ranges>
#include <set>

#include "fieldmark/explain/explainer.hpp"
#include "fieldmark/explain/rules.hpp"

namespace fieldmark {
namespace {

/// The tensors that depend on `end`, with `end` itself, and the nodes that make them, in the model's order.
struct Descendants {
  std::set<Node> tensors;
  ov::NodeVector nodes;
};

Descendants descendants_of(const Node& end, const ov::Model& model) {
  Descendants found{.tensors = {end}};
  const auto descends = [&](const Node& tensor) { return found.tensors.contains(tensor); };
  for (const auto& node : model.get_ordered_ops()) {
    if (ov::is_type<ov::op::v0::Result>(node) || std::ranges::none_of(node->input_values(), descends))
      continue;
    found.nodes.push_back(node);
    for (const Node& output : node->outputs()) found.tensors.insert(output);
  }
  return found;
}

void check_rules(const ov::NodeVector& nodes, const BackwardRules& rules) {
  std::set<std::string_view> types;
  std::vector<std::string> lacking;
  for (const auto& node : nodes) {
    if (!rules.contains(node->get_type_name()) && types.insert(node->get_type_name()).second)
      lacking.push_back(describe_node(*node));
  }
  if (!lacking.empty())
    throw UnsupportedOperatorError("there is no backward rule for the model's {}", fmt::join(lacking, ", "));
}

void check_shapes(const ov::Model& model) {
  for (const auto& node : model.get_ordered_ops()) {
    const auto is_open = [](const Node& tensor) { return tensor.get_partial_shape().is_dynamic(); };
    if (std::ranges::any_of(node->outputs(), is_open)) {
      throw UnsupportedOperatorError(
          "the model's {} has a shape that depends on the data, so it has no backward rule",
          describe_node(*node));
    }
  }
}

/// The tensors that multipliers reached from the side, by connections that pass the end by.
ov::OutputVector side_entries(const Descendants& descendants, const BackwardTape& tape) {
  ov::OutputVector entries;
  for (const auto& node : descendants.nodes) {
    for (const Node& input : node->input_values()) {
      const bool is_new = std::ranges::find(entries, input) == entries.end();
      if (is_new && tape.reached(input) && !descendants.tensors.contains(input)) entries.push_back(input);
    }
  }
  return entries;
}

std::shared_ptr<ov::Model> forward_graph(const ov::Model& model, const BackwardTape& tape) {
  ov::OutputVector outputs = tape.kept();
  for (Node& output : outputs) output = converted(output);
  return std::make_shared<ov::Model>(outputs, model.get_parameters());
}

}  // namespace

BackwardRules standard_rules() {
  BackwardRules rules;
  for (const auto part :
       {activation_rules, arithmetic_rules, mixing_rules, movement_rules, convolution_rules, pooling_rules})
    rules.merge(part());
  return rules;
}

BackwardGraph build_backward(const ov::Model& model, const BackwardRules& rules,
                             const BackwardOptions& options) {
  const Node output = model.get_results().front()->input_value(0);
  const Node end =
      options.end.get_node() != nullptr ? options.end : model.get_parameters().front()->output(0);
  const Descendants descendants = descendants_of(end, model);
  check_rules(descendants.nodes, rules);
  check_shapes(model);
  BackwardTape tape(model, options.rows, options.with_reference);
  if (!tape.varies(end) || !descendants.tensors.contains(output))
    throw Error("{} does not lie between the model's input and its output", describe_node(*end.get_node()));

  tape.values(output);
  for (const Node& tensor : options.also_keep) tape.values(tensor);
  const auto seeds = std::make_shared<ov::op::v0::Parameter>(
      ov::element::f32, ov::PartialShape(stacked(shape_of(output), options.rows)));
  tape.send(output, seeds);
  BackwardGraph graph;
  ov::OutputVector losses;
  for (const auto& node : std::views::reverse(descendants.nodes)) {
    if (std::ranges::none_of(node->outputs(), [&](const Node& tensor) { return tape.reached(tensor); }))
      continue;
    BackwardStep step(tape, node);
    rules.find(node->get_type_name())->second(step);
    if (!options.audit) continue;
    losses.push_back(step.lost_relevance());
    graph.audited.push_back(describe_node(*node));
  }

  ov::OutputVector results{tape.multipliers(end)};
  const ov::OutputVector entries = side_entries(descendants, tape);
  graph.end_is_bypassed = !entries.empty();
  if (options.with_reference && graph.end_is_bypassed) {
    results.push_back(filled({options.rows, 1}, 0));
    for (const Node& entry : entries)
      results[1] = results[1] + tape.relevance(entry, tape.multipliers(entry));
  }
  if (!losses.empty()) results.push_back(make_node<ov::op::v0::Concat>(losses, 1));
  ov::ParameterVector parameters = tape.parameters();
  parameters.insert(parameters.begin(), seeds);
  graph.forward = forward_graph(model, tape);
  graph.backward = std::make_shared<ov::Model>(results, parameters);
  return graph;
}

}  // namespace fieldmark
