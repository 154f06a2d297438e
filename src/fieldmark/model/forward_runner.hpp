#pragma once

#include "fieldmark/model/onnx_classifier.hpp"
#include "fieldmark/model/static_graph.hpp"
#include "fieldmark/runtime/network.hpp"

namespace fieldmark {

/// The mean of each channel of `layer` in `graph`, as [inputs, channels].
Node channel_means(const ov::Model& graph, const ModelLayer& layer);

/// A graph compiled to give its logits and the channels of some layers.
class ForwardRunner {
 public:
  ForwardRunner(const ov::Model& graph, const std::vector<ModelLayer>& layers);

  ForwardPass run(const MatrixView& inputs);

 private:
  explicit ForwardRunner(const GraphPointer& graph);

  ov::Shape batch_shape_;
  std::vector<Eigen::Index> widths_;  ///< Of each output.
  Network network_;
};

}  // namespace fieldmark
