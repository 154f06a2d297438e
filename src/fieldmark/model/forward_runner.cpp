#include "fieldmark/model/forward_runner.hpp"

#include <openvino/op/reduce_mean.hpp>

#include <algorithm>

#include "fieldmark/base/parallel.hpp"

namespace fieldmark {
namespace {

GraphPointer with_outputs(const ov::Model& graph, const std::vector<ModelLayer>& layers) {
  constexpr std::size_t batch = 64;
  GraphPointer copy = gains_from_batches(graph) ? with_batch(graph, 1, batch) : nullptr;
  if (!copy) copy = graph.clone();
  for (const ModelLayer& layer : layers) copy->add_output(channel_means(*copy, layer));
  return copy;
}

}  // namespace

Node channel_means(const ov::Model& graph, const ModelLayer& layer) {
  Shape shape{-1};
  Shape positions;
  for (int axis = 0; axis < std::ssize(layer.shape); ++axis) {
    shape.push_back(layer.shape[axis]);
    if (axis != layer.channel_axis) positions.push_back(axis + 1);
  }
  const Node values = reshape(find_value(graph, layer.tensor), shape);
  return positions.empty() ? values : make_node<ov::op::v1::ReduceMean>(values, integers(positions), false);
}

ForwardRunner::ForwardRunner(const ov::Model& graph, const std::vector<ModelLayer>& layers)
    : ForwardRunner(with_outputs(graph, layers)) {}

ForwardRunner::ForwardRunner(const GraphPointer& graph)
    : batch_shape_(graph->input().get_shape()), network_(graph, Arithmetic::float32) {
  for (const auto& output : graph->outputs())
    widths_.push_back(static_cast<Eigen::Index>(output.get_shape().back()));
}

ForwardPass ForwardRunner::run(const MatrixView& inputs) {
  const auto batch = static_cast<Eigen::Index>(batch_shape_[0]);
  std::vector<Matrix> outputs;
  outputs.reserve(widths_.size());
  for (const Eigen::Index width : widths_) outputs.emplace_back(inputs.rows(), width);
  parallel_for((inputs.rows() + batch - 1) / batch, [&](int number) {
    const Eigen::Index first = number * batch;
    const Eigen::Index count = std::min(batch, inputs.rows() - first);
    ov::Tensor tensor(ov::element::f32, batch_shape_);
    Eigen::Map<Matrix> rows(tensor.data<float>(), batch, inputs.cols());
    rows.topRows(count) = inputs.middleRows(first, count);
    rows.bottomRows(batch - count).setZero();
    const std::vector<Matrix> results = network_.run(tensor);
    for (std::size_t output = 0; output < outputs.size(); ++output)
      outputs[output].middleRows(first, count) = results[output].topRows(count);
  });
  ForwardPass pass{std::move(outputs.front())};
  pass.activations.assign(std::move_iterator(outputs.begin() + 1), std::move_iterator(outputs.end()));
  return pass;
}

}  // namespace fieldmark
