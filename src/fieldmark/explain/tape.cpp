#include "fieldmark/explain/tape.hpp"

#include <algorithm>

#include "fieldmark/explain/explainer.hpp"

namespace fieldmark {
namespace {

Node parameter(const Shape& shape) {
  return make_node<ov::op::v0::Parameter>(ov::element::f32, ov::Shape(shape.begin(), shape.end()));
}

std::shared_ptr<ov::op::v0::Parameter> as_parameter(const Node& tensor) {
  return ov::as_type_ptr<ov::op::v0::Parameter>(tensor.get_node_shared_ptr());
}

}  // namespace

Shape stacked(Shape shape, std::int64_t rows) {
  if (shape.empty() || shape.front() != 1) shape.insert(shape.begin(), 1);
  shape.front() = rows;
  return shape;
}

Node each_shaped(const Node& values, Shape shape) {
  shape.insert(shape.begin(), shape_of(values).front());
  return shaped(values, shape);
}

Shape with_rank(Shape shape, std::size_t rank) {
  shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

std::string describe_node(const ov::Node& node) {
  return fmt::format("{} '{}'", node.get_type_name(), node.get_friendly_name());
}

ValuePair ValuePair::map(const std::function<Node(const Node&)>& function) const {
  const Node first = function(input);
  return {first, coincide() ? first : function(reference)};
}

BackwardTape::BackwardTape(const ov::Model& model, int rows, bool with_reference)
    : rows_(rows), with_reference_(with_reference) {
  const auto is_varying = [&](const Node& tensor) { return varies(tensor); };
  for (const auto& node : model.get_ordered_ops()) {
    if (!ov::is_type<ov::op::v0::Parameter>(node) && std::ranges::none_of(node->input_values(), is_varying))
      fixed_.insert(node.get());
  }
}

ValuePair BackwardTape::values(const Node& tensor) {
  const Shape shape = shape_of(tensor);
  if (!varies(tensor)) {
    const Node fixed = shaped(converted(tensor), stacked(shape, 1));
    return {fixed, fixed};
  }
  if (!values_.contains(tensor)) {
    const Node input = parameter(stacked(shape, rows_));
    values_[tensor] = {input, with_reference_ ? parameter(stacked(shape, 1)) : input};
    kept_.push_back(tensor);
  }
  return values_.at(tensor);
}

void BackwardTape::send(const Node& tensor, const Node& multipliers) {
  const Node arriving = shaped(multipliers, stacked(shape_of(tensor), rows_));
  const auto [entry, is_first] = multipliers_.try_emplace(tensor, arriving);
  if (!is_first) entry->second = entry->second + arriving;
}

Node BackwardTape::relevance(const Node& tensor, const Node& multipliers) {
  const Node change = values(tensor).change();
  const Node parts = shaped(multipliers, shape_of(change)) * change;
  return sum_over(each_shaped(parts, {size_of(shape_of(tensor))}), {1});
}

ov::ParameterVector BackwardTape::parameters() const {
  ov::ParameterVector parameters;
  parameters.reserve(2 * kept_.size());
  for (const Node& tensor : kept_) parameters.push_back(as_parameter(values_.at(tensor).input));
  if (!with_reference_) return parameters;
  for (const Node& tensor : kept_) parameters.push_back(as_parameter(values_.at(tensor).reference));
  return parameters;
}

Node BackwardStep::constant_input(int index) const {
  if (!made_by(input(index), "Constant")) refuse(fmt::format("where input {} is not a constant", index));
  return input(index);
}

Shape BackwardStep::operand_shape(const Node& tensor, std::int64_t rows) const {
  Shape shape = with_rank(shape_of(tensor), output().get_shape().size());
  shape = with_rank(shape, multipliers().get_shape().size());
  shape.front() = rows;
  return shape;
}

ValuePair BackwardStep::operand(const Node& tensor) {
  return values(tensor).map(
      [&](const Node& value) { return shaped(value, operand_shape(tensor, shape_of(value).front())); });
}

void BackwardStep::send(int index, const Node& multipliers) {
  if (!varies(index)) return;
  tape_->send(input(index), multipliers);
  sent_.emplace_back(input(index), multipliers);
}

void BackwardStep::send_to_operand(int index, const Node& multipliers) {
  send(index, sum_to(multipliers, operand_shape(input(index), rows())));
}

Node BackwardStep::lost_relevance() {
  Node lost = filled({rows(), 1}, 0);
  for (const Node& tensor : node_->outputs()) {
    if (tape_->reached(tensor)) lost = lost + tape_->relevance(tensor, tape_->multipliers(tensor));
  }
  for (const auto& [tensor, passed_on] : sent_) lost = lost - tape_->relevance(tensor, passed_on);
  return lost;
}

void BackwardStep::refuse(std::string_view condition) const {
  throw UnsupportedOperatorError("there is no backward rule for the model's {} {}", describe_node(*node_),
                                 condition);
}

}  // namespace fieldmark
