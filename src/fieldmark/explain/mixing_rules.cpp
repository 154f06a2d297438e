#include <fmt/core.h>
#include <openvino/op/broadcast.hpp>
#include <openvino/op/einsum.hpp>
#include <openvino/op/log_softmax.hpp>
#include <openvino/op/matmul.hpp>
#include <openvino/op/softmax.hpp>

#include <algorithm>

#include "fieldmark/explain/rules.hpp"

namespace fieldmark {
namespace {

/// Like `each_shaped`, but without an axis of 1 behind the rows, where the operands allow that.
Node each_matrices(const Node& values, const Shape& shape, bool drop_first_axis) {
  return each_shaped(values, Shape(shape.begin() + (drop_first_axis ? 1 : 0), shape.end()));
}

/// The product rule for matrices. A vector stands for one row on the left and one column on the right.
void general_product(BackwardStep& step) {
  const auto& node = step.as<ov::op::v0::MatMul>();
  Shape left = shape_of(step.input(0));
  Shape right = shape_of(step.input(1));
  const bool flip_left = node.get_transpose_a() && left.size() > 1;
  const bool flip_right = node.get_transpose_b() && right.size() > 1;
  if (right.size() == 1) right.push_back(1);
  const std::size_t rank = std::max(left.size(), right.size());
  left = with_rank(left, rank);
  right = with_rank(right, rank);
  Shape result(rank);
  std::ranges::transform(left, right, result.begin(), std::ranges::max);
  result[rank - 2] = left[rank - (flip_left ? 1 : 2)];
  result[rank - 1] = right[rank - (flip_right ? 2 : 1)];

  const bool drop = rank > 2 && result.front() == 1;
  const Node multipliers = each_matrices(step.multipliers(), result, drop);
  const auto midpoint = [&](int side, const Shape& shape) {
    return each_matrices(step.values(step.input(side)).midpoint(), shape, drop);
  };
  const auto send = [&](int side, Shape shape, const Node& products) {
    shape = with_rank(shape, products.get_shape().size());
    shape.front() = step.rows();
    step.send(side, sum_to(products, shape));
  };
  if (step.varies(0)) {
    send(0, left,
         flip_left ? matrix_product(midpoint(1, right), multipliers, flip_right, true)
                   : matrix_product(multipliers, midpoint(1, right), false, !flip_right));
  }
  if (step.varies(1)) {
    send(1, right,
         flip_right ? matrix_product(multipliers, midpoint(0, left), true, flip_left)
                    : matrix_product(midpoint(0, left), multipliers, !flip_left, false));
  }
}

void matrix_multiplication(BackwardStep& step) {
  const auto& node = step.as<ov::op::v0::MatMul>();
  const bool is_dense_layer = !step.varies(1) && step.input(1).get_shape().size() == 2 &&
                              step.input(0).get_shape().size() > 1 && !node.get_transpose_a();
  if (!is_dense_layer) return general_product(step);
  // All rows go through one product, with weights that the plugin packs once.
  step.send(0, matrix_product(step.multipliers(), converted(step.input(1)), false, !node.get_transpose_b()));
}

/// The product rule again: an operand's multipliers come from the equation with it and the output exchanged.
void einstein_sum(BackwardStep& step) {
  const std::string& equation = step.as<ov::op::v7::Einsum>().get_equation();
  std::vector<std::string> operands;
  std::string output;
  ov::op::v7::Einsum::parse_equation(equation, operands, output);
  char row = 'z';
  while (equation.find(row) != std::string::npos) row = row == 'a' ? 'Z' : static_cast<char>(row - 1);
  for (int side = 0; side < step.input_count(); ++side) {
    if (!step.varies(side)) continue;
    if (operands.size() != 2) step.refuse("with other than two operands");
    const std::string& other = operands[1 - side];
    const auto is_recovered = [&](char label) {
      return (label == '.' || std::ranges::count(operands[side], label) == 1) &&
             (output + other).find(label) != std::string::npos;
    };
    if (!std::ranges::all_of(operands[side], is_recovered))
      step.refuse("with a trace or a sum over one operand");
    const Node partner = step.input(1 - side);
    const Node factor = step.varies(1 - side)
                            ? each_shaped(step.values(partner).midpoint(), shape_of(partner))
                            : converted(partner);
    const Node result = make_node<ov::op::v7::Einsum>(
        ov::OutputVector{each_shaped(step.multipliers(), shape_of(step.output())), factor},
        fmt::format("{0}{1},{2}->{0}{3}", row, output, step.varies(1 - side) ? row + other : other,
                    operands[side]));
    if (size_of(shape_of(result)) != step.rows() * size_of(shape_of(step.input(side))))
      step.refuse("with a broadcast operand");
    step.send(side, result);
  }
}

/// A reduction's output shape with the reduced axes left in.
Shape reduced_shape(const BackwardStep& step) {
  Shape shape = shape_of(step.input());
  for (const auto axis : constant_axes(step.constant_input(1), shape.size())) shape[axis] = 1;
  return shape;
}

void spread(BackwardStep& step, float share) {
  const Shape target = stacked(shape_of(step.input()), step.rows());
  Shape source = with_rank(reduced_shape(step), target.size());
  source.front() = step.rows();
  step.send(0,
            make_node<ov::op::v3::Broadcast>(shaped(step.multipliers() * share, source), integers(target)));
}

void reduced_mean(BackwardStep& step) {
  spread(step, static_cast<float>(size_of(reduced_shape(step))) / size_of(shape_of(step.input())));
}

/// As for max-pooling, a gain goes to the input's winner and a loss to the reference's. Ties share equally.
BackwardRule reduced_extremum(float sign) {
  return [sign](BackwardStep& step) {
    const Shape reduced = reduced_shape(step);
    const Node multipliers = each_shaped(step.multipliers(), reduced);
    const ValuePair x = step.values(step.input()).map([&](const Node& all) {
      return each_shaped(all, shape_of(step.input()));
    });
    const ValuePair y =
        step.values(step.output()).map([&](const Node& best) { return each_shaped(best, reduced); });
    Node winners = converted(equals(x.input, y.input));
    if (!x.coincide()) {
      winners =
          where(exceeds(y.change() * sign, scalar(0)), winners, converted(equals(x.reference, y.reference)));
    }
    const Node shares = winners * (multipliers / sum_to(winners, shape_of(multipliers)));
    step.send(0, x.coincide() ? shares : safe_quotient(shares * y.change(), x.change()));
  };
}

/// The logarithmic mean w of the two sets of probabilities p, so that p's change is w × that of log p. The
/// logarithms come from LogSoftmax, since a probability can round to 0.
Node probability_weights(const ValuePair& probabilities, const ValuePair& logarithms) {
  const Node change = logarithms.change();
  return where(exceeds(absolute(change), scalar(0.01F)), probabilities.change() / change,
               probabilities.midpoint());
}

/// The axis in the backward graph that stands for `axis` of the step's output.
Shape stacked_axis(const BackwardStep& step, std::int64_t axis) {
  const auto from_back = axis < 0 ? axis : axis - std::ssize(step.output().get_shape());
  const auto found = std::ssize(step.multipliers().get_shape()) + from_back;
  return found == 0 ? Shape{} : Shape{found};  // An axis of 1 that the rows replaced needs no sum.
}

void softmax(BackwardStep& step) {
  const auto* older = ov::as_type<const ov::op::v1::Softmax>(&step.node());
  const auto axis = older != nullptr ? static_cast<std::int64_t>(older->get_axis())
                                     : step.as<ov::op::v8::Softmax>().get_axis();
  const ValuePair probabilities = step.values(step.output());
  Node weights = probabilities.input;
  if (!probabilities.coincide()) {
    const Node logarithms = converted(make_node<ov::op::v5::LogSoftmax>(step.input(), axis));
    // Bounded, since a mask can make both logarithms infinite.
    weights = probability_weights(probabilities, step.values(larger(logarithms, scalar(-1e30F))));
  }
  const Shape axes = stacked_axis(step, axis);
  const Node mean = safe_quotient(sum_over(step.multipliers() * weights, axes), sum_over(weights, axes));
  step.send(0, weights * (step.multipliers() - mean));
}

void log_softmax(BackwardStep& step) {
  const ValuePair logarithms = step.values(step.output());
  const ValuePair probabilities = logarithms.map(exponential);
  const Node weights =
      logarithms.coincide() ? probabilities.input : probability_weights(probabilities, logarithms);
  const Shape axes = stacked_axis(step, step.as<ov::op::v5::LogSoftmax>().get_axis());
  step.send(0, step.multipliers() - weights * (sum_over(step.multipliers(), axes) / sum_over(weights, axes)));
}

}  // namespace

BackwardRules mixing_rules() {
  return {
      {"Einsum", einstein_sum},
      {"LogSoftmax", log_softmax},
      {"MatMul", matrix_multiplication},
      {"ReduceMax", reduced_extremum(1)},
      {"ReduceMean", reduced_mean},
      {"ReduceMin", reduced_extremum(-1)},
      {"ReduceSum", [](BackwardStep& step) { spread(step, 1); }},
      {"Softmax", softmax},
  };
}

}  // namespace fieldmark
