#pragma once

#include <functional>

#include "fieldmark/runtime/graph.hpp"

namespace fieldmark {

/// An operation written in C++, for what OpenVINO lacks or does slowly. Its tensors are float32, in C order.
struct GraphKernel {
  /// The output's shape, from that of the first input.
  std::function<ov::PartialShape(const ov::PartialShape&)> shape;
  /// Fills the output. It is called from several threads at once.
  std::function<void(const ov::TensorVector& inputs, ov::Tensor& output)> run;
};

/// A kernel whose output always has this shape.
GraphKernel kernel_with_shape(const Shape& shape, decltype(GraphKernel::run) run);

/// `kernel` applied to `inputs`, as a node of a graph.
Node kernel_node(const ov::OutputVector& inputs, GraphKernel kernel);

}  // namespace fieldmark
