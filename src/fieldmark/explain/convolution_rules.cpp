#include <openvino/op/convolution.hpp>
#include <openvino/op/depth_to_space.hpp>
#include <openvino/op/group_conv.hpp>
#include <openvino/op/slice.hpp>

#include <algorithm>

#include "fieldmark/explain/rules.hpp"
#include "fieldmark/explain/winograd.hpp"

namespace fieldmark {
namespace {

/// A convolution's settings, each with a value per spatial axis.
struct Geometry {
  Shape kernel;
  ov::Strides strides;
  ov::Strides dilations;
  ov::CoordinateDiff before;
  ov::CoordinateDiff after;
  bool grouped;

  /// From the kernel's first tap to its last.
  [[nodiscard]] std::int64_t reach(std::size_t axis) const {
    return (kernel[axis] - 1) * static_cast<std::int64_t>(dilations[axis]);
  }
};

Geometry geometry_of(const BackwardStep& step) {
  const auto& node = step.as<ov::op::util::ConvolutionBase>();
  const Shape filters = shape_of(step.constant_input(1));
  return {.kernel = Shape(filters.end() - std::ssize(node.get_strides()), filters.end()),
          .strides = node.get_strides(),
          .dilations = node.get_dilations(),
          .before = node.get_pads_begin(),
          .after = node.get_pads_end(),
          .grouped = filters.size() > step.input().get_shape().size()};
}

/// The multipliers with all rows in the batch axis.
Node batch_of(const BackwardStep& step) {
  Shape shape = shape_of(step.output());
  shape.front() *= step.rows();
  return shaped(step.multipliers(), shape);
}

Node convolve(const Node& images, const Node& filters, const Geometry& geometry) {
  const auto& [kernel, strides, dilations, before, after, grouped] = geometry;
  if (grouped)
    return make_node<ov::op::v1::GroupConvolution>(images, filters, strides, before, after, dilations);
  return make_node<ov::op::v1::Convolution>(images, filters, strides, before, after, dilations);
}

Node by_transposed_convolution(const BackwardStep& step, const Geometry& geometry) {
  const auto& [kernel, strides, dilations, before, after, grouped] = geometry;
  ov::CoordinateDiff unreached(kernel.size());
  for (std::size_t axis = 0; axis < kernel.size(); ++axis) {
    const auto last_start =
        (shape_of(step.output())[axis + 2] - 1) * static_cast<std::int64_t>(strides[axis]);
    unreached[axis] = shape_of(step.input())[axis + 2] + before[axis] + after[axis] -
                      (last_start + geometry.reach(axis) + 1);
  }
  const Node filters = converted(step.input(1));
  const auto padding = ov::op::PadType::EXPLICIT;
  if (grouped) {
    return make_node<ov::op::v1::GroupConvolutionBackpropData>(batch_of(step), filters, strides, before,
                                                               after, dilations, padding, unreached);
  }
  return make_node<ov::op::v1::ConvolutionBackpropData>(batch_of(step), filters, strides, before, after,
                                                        dilations, padding, unreached);
}

/// Input position stride × q + phase hears the outputs around q, through every stride-th tap. So the
/// transpose is a plain convolution with a set of channels per phase, which the plugin runs faster.
struct Phases {
  Geometry geometry;
  /// For each phase and each tap of the new kernel, the tap of the old one, or -1.
  std::vector<Shape> taps{{0}};
};

std::vector<Shape> with_axis(const std::vector<Shape>& taps, std::int64_t stride, std::int64_t old_extent,
                             std::int64_t new_extent, std::int64_t first_tap) {
  std::vector<Shape> extended(taps.size() * stride);
  for (std::int64_t phase = 0; phase < std::ssize(extended); ++phase) {
    for (const std::int64_t outer : taps[phase / stride]) {
      for (std::int64_t offset = 0; offset < new_extent; ++offset) {
        const std::int64_t tap = first_tap + phase % stride - offset * stride;
        extended[phase].push_back(outer < 0 || tap < 0 || tap >= old_extent ? -1 : outer * old_extent + tap);
      }
    }
  }
  return extended;
}

Phases phases_of(const BackwardStep& step, const Geometry& geometry) {
  Phases phases{geometry};
  Geometry& flipped = phases.geometry;
  const auto stride = static_cast<std::int64_t>(geometry.strides.front());
  for (std::size_t axis = 0; axis < geometry.kernel.size(); ++axis) {
    const std::int64_t padding = geometry.before[axis];
    const std::int64_t steps = (shape_of(step.input())[axis + 2] + stride - 1) / stride;
    std::int64_t first_tap = geometry.kernel[axis] - 1;
    flipped.strides[axis] = 1;
    flipped.before[axis] = (geometry.reach(axis) - padding) / stride;
    if (stride > 1) {
      flipped.kernel[axis] = flipped.before[axis] + (padding + stride - 1) / stride + 1;
      first_tap = padding + flipped.before[axis] * stride;
    }
    flipped.after[axis] =
        steps - shape_of(step.output())[axis + 2] + flipped.reach(axis) - flipped.before[axis];
    phases.taps = with_axis(phases.taps, stride, geometry.kernel[axis], flipped.kernel[axis], first_tap);
  }
  return phases;
}

/// Filters from the output's channels to the input's, a row for each of those, phase by phase.
Matrix phase_filters(const BackwardStep& step, const Geometry& geometry, const Phases& phases) {
  const std::vector<float> weights = constant_floats(step.input(1));
  const std::int64_t groups = geometry.grouped ? shape_of(step.input(1)).front() : 1;
  const std::int64_t inputs = shape_of(step.input())[1] / groups;
  const std::int64_t outputs = shape_of(step.output())[1] / groups;
  const std::int64_t old_taps = size_of(geometry.kernel);
  const std::int64_t channels = std::ssize(phases.taps) * inputs;
  Matrix filters(groups * channels, outputs * std::ssize(phases.taps.front()));
  for (std::int64_t row = 0; row < filters.rows(); ++row) {
    float* next = filters.row(row).data();
    for (std::int64_t output = 0; output < outputs; ++output) {
      const float* source =
          &weights[((row / channels * outputs + output) * inputs + row % inputs) * old_taps];
      for (const std::int64_t tap : phases.taps[row % channels / inputs]) *next++ = tap < 0 ? 0 : source[tap];
    }
  }
  return filters;
}

Node convolve_flipped(const BackwardStep& step, const Matrix& filters, const Geometry& flipped) {
  const ov::CoordinateDiff ones{1, 1};
  if (!flipped.grouped && flipped.kernel == Shape{3, 3} && flipped.dilations == ov::Strides{1, 1} &&
      flipped.before == ones && flipped.after == ones) {
    if (const std::optional<Node> result = winograd_convolution(batch_of(step), filters)) return *result;
  }
  const std::int64_t groups = flipped.grouped ? shape_of(step.input(1)).front() : 1;
  Shape shape = flipped.kernel;
  shape.insert(shape.begin(), {filters.rows() / groups, shape_of(step.output())[1] / groups});
  if (flipped.grouped) shape.insert(shape.begin(), groups);
  return convolve(batch_of(step), constant(filters, shape), flipped);
}

Node by_phases(const BackwardStep& step, const Geometry& geometry) {
  const Phases phases = phases_of(step, geometry);
  Node result = convolve_flipped(step, phase_filters(step, geometry, phases), phases.geometry);
  if (phases.taps.size() == 1) return result;
  result = make_node<ov::op::v0::DepthToSpace>(result, "blocks_first", geometry.strides.front());
  Shape wanted = shape_of(step.input());
  wanted.front() *= step.rows();
  if (shape_of(result) == wanted) return result;
  return make_node<ov::op::v8::Slice>(result, integers(Shape(wanted.size(), 0)), integers(wanted),
                                      integers(Shape(wanted.size(), 1)));
}

/// With a stride, phases waste work on empty taps. That pays only where there are none, or where the input
/// has too few channels to fill the transposed convolution's vectors.
bool suits_phases(const BackwardStep& step, const Geometry& geometry) {
  const std::size_t stride = geometry.strides.front();
  for (std::size_t axis = 0; axis < geometry.kernel.size(); ++axis) {
    const auto [least, most] = std::minmax(geometry.before[axis], geometry.after[axis]);
    if (geometry.strides[axis] != stride || least < 0 || most > geometry.reach(axis)) return false;
    const bool pays = geometry.kernel[axis] % stride == 0 || shape_of(step.input())[1] < 8;
    if (stride > 1 && (!pays || geometry.grouped || geometry.dilations[axis] > 1)) return false;
  }
  return true;
}

void convolution(BackwardStep& step) {
  const Geometry geometry = geometry_of(step);
  step.send(0, suits_phases(step, geometry) ? by_phases(step, geometry)
                                            : by_transposed_convolution(step, geometry));
}

void transposed_convolution(BackwardStep& step) {
  const Node result = convolve(batch_of(step), converted(step.constant_input(1)), geometry_of(step));
  if (size_of(shape_of(result)) != size_of(shape_of(step.input())) * step.rows())
    step.refuse("with this output padding");
  step.send(0, result);
}

}  // namespace

BackwardRules convolution_rules() {
  return {{"Convolution", convolution},
          {"ConvolutionBackpropData", transposed_convolution},
          {"GroupConvolution", convolution},
          {"GroupConvolutionBackpropData", transposed_convolution}};
}

}  // namespace fieldmark
