#include <openvino/op/concat.hpp>
#include <openvino/op/interpolate.hpp>
#include <openvino/op/scatter_nd_update.hpp>
#include <openvino/op/variadic_split.hpp>

#include <algorithm>
#include <numeric>

#include "fieldmark/explain/rules.hpp"
#include "fieldmark/runtime/kernel.hpp"

namespace fieldmark {
namespace {

void same_order(BackwardStep& step) { step.send(0, step.multipliers()); }

void conversion(BackwardStep& step) {
  const auto from = step.input().get_element_type();
  const auto to = step.output().get_element_type();
  if (from != ov::element::boolean && !(from.is_real() && to.is_real()))
    step.refuse("to or from whole numbers");
  same_order(step);
}

void transposition(BackwardStep& step) {
  const Shape shape = shape_of(step.output());
  const Shape order = constant_axes(step.constant_input(1), shape.size());
  Shape inverse(shape.size() + 1);
  for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    inverse[1 + (order.empty() ? std::ssize(shape) - 1 - axis : order[axis])] = 1 + axis;  // None: reversed.
  }
  if (shape.front() != 1 || inverse[1] != 1)
    return step.send(0, transpose(each_shaped(step.multipliers(), shape), inverse));
  // The rows stand in for a first axis that stays in place.
  inverse.erase(inverse.begin());
  for (auto& axis : inverse) --axis;
  step.send(0, transpose(step.multipliers(), inverse));
}

void concatenation(BackwardStep& step) {
  const Shape shape = shape_of(step.output());
  const auto axis = (step.as<ov::op::v0::Concat>().get_axis() + std::ssize(shape)) % std::ssize(shape);
  Shape lengths(step.input_count());
  for (int part = 0; part < step.input_count(); ++part) lengths[part] = shape_of(step.input(part))[axis];
  const Node multipliers = axis == 0 ? each_shaped(step.multipliers(), shape) : step.multipliers();
  const auto parts = std::make_shared<ov::op::v1::VariadicSplit>(
      multipliers, integers({axis - std::ssize(shape)}), integers(lengths));
  for (int part = 0; part < step.input_count(); ++part) step.send(part, parts->output(part));
}

/// For each output value, 1 + the position that it came from in input `source`, or 0 if from elsewhere: the
/// operator itself tells, when it is applied to the positions.
ov::OutputVector origins(const BackwardStep& step, int source) {
  const Shape shape = shape_of(step.input(source));
  if (size_of(shape) > (1 << 24)) step.refuse("over more than 16,777,216 values");  // Exact in float32.
  Matrix positions(1, size_of(shape));
  std::iota(positions.data(), positions.data() + positions.size(), 1.0F);
  ov::OutputVector inputs = step.node().input_values();
  for (int index = 0; index < step.input_count(); ++index) {
    if (inputs[index].get_element_type().is_real()) {
      inputs[index] = index == source ? constant(positions, shape) : filled(shape_of(inputs[index]), 0);
    } else {
      inputs[index] = step.constant_input(index);
    }
  }
  return step.node().clone_with_new_inputs(inputs)->outputs();
}

/// Takes pairs of multipliers and their origins, and adds each multiplier to its origin.
void add_to_origins(const ov::TensorVector& inputs, ov::Tensor& output) {
  const std::size_t rows = output.get_shape().front();
  const std::size_t width = output.get_size() / rows;
  std::fill_n(output.data<float>(), output.get_size(), 0.0F);
  for (std::size_t pair = 0; pair < inputs.size(); pair += 2) {
    const auto* multiplier = inputs[pair].data<const float>();
    const std::span sources(inputs[pair + 1].data<const float>(), inputs[pair + 1].get_size());
    for (std::size_t row = 0; row < rows; ++row) {
      float* sums = output.data<float>() + row * width;
      for (const float source : sources) {
        if (source > 0) sums[static_cast<int>(source) - 1] += *multiplier;
        ++multiplier;
      }
    }
  }
}

/// The rule for every operator that picks, repeats or rearranges values by fixed positions.
void rearrangement(BackwardStep& step) {
  for (int source = 0; source < step.input_count(); ++source) {
    if (!step.varies(source)) continue;
    ov::OutputVector pairs;
    const ov::OutputVector found = origins(step, source);
    for (int part = 0; part < std::ssize(found); ++part) {
      if (step.reached(part)) pairs.insert(pairs.end(), {step.multipliers(part), found[part]});
    }
    const Shape shape = stacked(shape_of(step.input(source)), step.rows());
    step.send(source, kernel_node(pairs, kernel_with_shape(shape, add_to_origins)));
  }
}

/// A scatter that adds or multiplies would do the same to the positions.
void scatter(BackwardStep& step) {
  using Scatter = ov::op::v15::ScatterNDUpdate;
  const auto* newer = ov::as_type<const Scatter>(&step.node());
  if (newer != nullptr && newer->get_reduction() != Scatter::Reduction::NONE) step.refuse("with a reduction");
  rearrangement(step);
}

/// The [from, to] matrix by which a resize acts on one axis, found by resizing the identity.
Node resize_matrix(const BackwardStep& step, std::int64_t from, std::int64_t to, float amount) {
  auto settings = step.as<ov::op::v11::Interpolate>().get_attrs();
  const auto is_padded = [](const auto& pads) { return std::ranges::count(pads, 0U) != std::ssize(pads); };
  if (is_padded(settings.pads_begin) || is_padded(settings.pads_end)) step.refuse("with padding");
  settings.pads_begin = settings.pads_end = {0, 0, 0, 0};
  const Node amounts = converted(constant(Matrix{{1, amount}}, {2}), step.input(1).get_element_type());
  const Node identity = constant(Matrix::Identity(from, from), {1, from, 1, from});
  return reshape(make_node<ov::op::v11::Interpolate>(identity, amounts, integers({2, 3}), settings),
                 {from, to});
}

void resize(BackwardStep& step) {
  const Shape original = shape_of(step.input());
  Shape shape = shape_of(step.output());
  Shape axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (step.input_count() > 2) axes = constant_axes(step.constant_input(2), shape.size());
  const std::vector<float> amounts = constant_floats(step.constant_input(1));  // Sizes, or scales.
  Node multipliers = step.multipliers();
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const std::int64_t axis = axes[index];
    if (shape[axis] == original[axis]) continue;
    const std::int64_t inner = size_of(Shape(shape.begin() + axis + 1, shape.end()));
    const Node lines = transpose(reshape(multipliers, {-1, shape[axis], inner}), {0, 2, 1});
    const Node matrix = resize_matrix(step, original[axis], shape[axis], amounts[index]);
    multipliers = transpose(matrix_product(lines, matrix, false, true), {0, 2, 1});
    shape[axis] = original[axis];
  }
  step.send(0, multipliers);
}

}  // namespace

BackwardRules movement_rules() {
  BackwardRules rules{{"Concat", concatenation},
                      {"Convert", conversion},
                      {"Interpolate", resize},
                      {"ScatterNDUpdate", scatter},
                      {"Transpose", transposition}};
  for (const char* type : {"Identity", "Reshape", "Squeeze", "Unsqueeze"}) rules[type] = same_order;
  for (const char* type :
       {"Broadcast", "DepthToSpace", "Gather", "GatherElements", "GatherND", "Pad", "Roll", "ShuffleChannels",
        "Slice", "SpaceToDepth", "Split", "StridedSlice", "Tile", "VariadicSplit"}) {
    rules[type] = rearrangement;
  }
  return rules;
}

}  // namespace fieldmark
