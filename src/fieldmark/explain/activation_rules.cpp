#include <openvino/op/clamp.hpp>
#include <openvino/op/elu.hpp>
#include <openvino/op/erf.hpp>
#include <openvino/op/gelu.hpp>
#include <openvino/op/log.hpp>
#include <openvino/op/sigmoid.hpp>
#include <openvino/op/softplus.hpp>
#include <openvino/op/tanh.hpp>

#include <numbers>

#include "fieldmark/explain/rules.hpp"

namespace fieldmark {
namespace {

using Function = std::function<Node(const Node&)>;

constexpr float tiny = 1e-30F;

/// Between closer values, rounding spoils a smooth function's secant more than its curvature spoils the
/// tangent.
constexpr float smooth_gap = 0.01F;

template <typename Operation>
Node apply(const Node& x) {
  return make_node<Operation>(x);
}

Node sigmoid(const Node& x) { return apply<ov::op::v0::Sigmoid>(x); }
Node hyperbolic_tangent(const Node& x) { return apply<ov::op::v0::Tanh>(x); }
Node error_function(const Node& x) { return apply<ov::op::v0::Erf>(x); }
Node softplus(const Node& x) { return apply<ov::op::v4::SoftPlus>(x); }

Node sigmoid_derivative(const Node& x) {
  const Node y = sigmoid(x);
  return y * (1 - y);
}

Node tanh_derivative(const Node& x) {
  const Node y = hyperbolic_tangent(x);
  return 1 - y * y;
}

Node erf_derivative(const Node& x) {
  return exponential(x * x * -1) * (2 * std::numbers::inv_sqrtpi_v<float>);
}

/// The rescale rule: the output's change over the input's, or the derivative where they are within `gap`.
Node secant(const ValuePair& x, const Function& function, const Function& derivative,
            const Node& gap = scalar(smooth_gap)) {
  if (x.coincide()) return derivative(x.input);
  const Node change = x.change();
  return where(exceeds(absolute(change), gap), x.map(function).change() / change, derivative(x.midpoint()));
}

/// For functions whose curvature grows towards zero.
Node relative_gap(const ValuePair& x) { return absolute(x.midpoint()) * smooth_gap; }

Node clamp_slope(const ValuePair& x, float low, float high) {
  const auto inside = [&](const Node& value) {
    return where(exceeds(value, scalar(low)), converted(exceeds(scalar(high), value)), scalar(0));
  };
  return secant(
      x, [&](const Node& value) { return clamped(value, low, high); }, inside, scalar(tiny));
}

/// Of clamp(scale × x + offset, 0, 1).
Node hard_sigmoid_slope(const ValuePair& x, float scale, float offset) {
  const auto [low, high] = std::minmax({-offset / scale, (1 - offset) / scale});
  return clamp_slope(x, low, high) * scale;
}

Node elu_slope(const ValuePair& x, float alpha) {
  const Node positive_share = rectifier_slope(x);
  const ValuePair negative = x.map([](const Node& value) { return clamped(value, -1 / tiny, 0); });
  return positive_share + (1 - positive_share) * secant(negative, exponential, exponential) * alpha;
}

/// Of x × gate(x).
Node gated_slope(const ValuePair& x, const Function& gate, const Function& gate_derivative) {
  return secant(
      x, [&](const Node& value) { return value * gate(value); },
      [&](const Node& value) { return gate(value) + value * gate_derivative(value); });
}

float setting(const BackwardStep& step, int index) {
  const std::vector<float> values = constant_floats(step.constant_input(index));
  if (values.size() != 1) step.refuse(fmt::format("where input {} has several values", index));
  return values.front();
}

// Each of these gives the slope of an activation.

/// relu(x) + relu(-x), which has no slope at 0.
Node absolute_value(BackwardStep& step) {
  const ValuePair x = step.operand();
  return rectifier_slope(x) - rectifier_slope(x.map([](const Node& value) { return value * -1; }));
}

Node clamp(BackwardStep& step) {
  const auto& node = step.as<ov::op::v0::Clamp>();
  return clamp_slope(step.operand(), static_cast<float>(node.get_min()), static_cast<float>(node.get_max()));
}

Node gelu(BackwardStep& step) {
  if (step.as<ov::op::v7::Gelu>().get_approximation_mode() == ov::op::GeluApproximationMode::ERF) {
    constexpr float scale = 1 / std::numbers::sqrt2_v<float>;
    return gated_slope(
        step.operand(), [](const Node& x) { return error_function(x * scale) * 0.5F + 0.5F; },
        [](const Node& x) { return erf_derivative(x * scale) * (scale / 2); });
  }
  // The tanh form, by (1 + tanh u) / 2 = sigmoid 2u.
  constexpr float scale = 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  constexpr float cubic = 0.044715F * scale;
  const auto inner = [](const Node& x) { return x * (x * x * cubic + scale); };
  return gated_slope(
      step.operand(), [&](const Node& x) { return sigmoid(inner(x)); },
      [&](const Node& x) { return sigmoid_derivative(inner(x)) * (x * x * (3 * cubic) + scale); });
}

/// The product rule, which unlike a threshold is exact across the corners.
Node hard_swish(BackwardStep& step) {
  const ValuePair x = step.operand();
  const ValuePair gate = x.map([](const Node& value) { return clamped(value * (1.0F / 6) + 0.5F, 0, 1); });
  return gate.midpoint() + x.midpoint() * hard_sigmoid_slope(x, 1.0F / 6, 0.5F);
}

Node leaky_rectifier(BackwardStep& step) {
  const Shape shape = shape_of(step.input());
  const Node leaks = converted(step.constant_input(1));
  const bool by_channel = shape.size() > 1 && shape_of(leaks) == Shape{shape[1]};
  const Node leak = by_channel ? per_channel(leaks, shape.size()) : leaks;
  return leak + (1 - leak) * rectifier_slope(step.operand());
}

Node logarithm(BackwardStep& step) {
  const ValuePair x = step.operand();
  return secant(
      x, apply<ov::op::v0::Log>, [](const Node& value) { return 1 / value; }, relative_gap(x));
}

Node mish(BackwardStep& step) {
  return gated_slope(
      step.operand(), [](const Node& x) { return hyperbolic_tangent(softplus(x)); },
      [](const Node& x) { return tanh_derivative(softplus(x)) * sigmoid(x); });
}

Node raised(BackwardStep& step) {
  const float exponent = setting(step, 1);
  const ValuePair x = step.operand();
  if (exponent == 2) return x.midpoint() * 2;
  const auto function = [&](const Node& value) { return power(value, exponent); };
  const auto derivative = [&](const Node& value) {
    return (exponent < 1 ? safe_quotient(function(value), value) : power(value, exponent - 1)) * exponent;
  };
  return secant(x, function, derivative, relative_gap(x));
}

Node root(BackwardStep& step) { return safe_quotient(scalar(0.5F), step.operand(step.output()).midpoint()); }

Node swish(BackwardStep& step) {
  const float beta = step.input_count() > 1 ? setting(step, 1) : 1;
  return gated_slope(
      step.operand(), [&](const Node& x) { return sigmoid(x * beta); },
      [&](const Node& x) { return sigmoid_derivative(x * beta) * beta; });
}

BackwardRule rescale(std::function<Node(BackwardStep&)> slope) {
  return [slope = std::move(slope)](BackwardStep& step) { step.send(0, step.multipliers() * slope(step)); };
}

BackwardRule smooth(const Function& function, const Function& derivative) {
  return rescale([=](BackwardStep& step) { return secant(step.operand(), function, derivative); });
}

}  // namespace

// Needs no threshold: the divisor is the larger value itself unless the two lie on either side of zero.
Node rectifier_slope(const ValuePair& x) {
  if (x.coincide()) return converted(exceeds(x.input, scalar(0)));
  const Node top = larger(larger(x.input, x.reference), scalar(0));
  return top / (larger(absolute(x.change()), top) + tiny);
}

BackwardRules activation_rules() {
  using Step = BackwardStep;
  return {
      {"Abs", rescale(absolute_value)},
      {"Clamp", rescale(clamp)},
      {"Elu", rescale([](Step& step) {
         return elu_slope(step.operand(), static_cast<float>(step.as<ov::op::v0::Elu>().get_alpha()));
       })},
      {"Erf", smooth(error_function, erf_derivative)},
      {"Exp", smooth(exponential, exponential)},
      {"Gelu", rescale(gelu)},
      {"HardSigmoid", rescale([](Step& step) {
         return hard_sigmoid_slope(step.operand(), setting(step, 1), setting(step, 2));
       })},
      {"HSigmoid", rescale([](Step& step) { return hard_sigmoid_slope(step.operand(), 1.0F / 6, 0.5F); })},
      {"HSwish", rescale(hard_swish)},
      {"Log", rescale(logarithm)},
      {"Mish", rescale(mish)},
      {"Negative", rescale([](Step&) { return scalar(-1); })},
      {"Power", rescale(raised)},
      {"PRelu", rescale(leaky_rectifier)},
      {"Relu", rescale([](Step& step) { return rectifier_slope(step.operand()); })},
      {"Selu",
       rescale([](Step& step) { return elu_slope(step.operand(), setting(step, 1)) * setting(step, 2); })},
      {"Sigmoid", smooth(sigmoid, sigmoid_derivative)},
      {"SoftPlus", smooth(softplus, sigmoid)},
      {"Sqrt", rescale(root)},
      {"Swish", rescale(swish)},
      {"Tanh", smooth(hyperbolic_tangent, tanh_derivative)},
  };
}

}  // namespace fieldmark
