#pragma once

#include <openvino/op/parameter.hpp>

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "fieldmark/encoder/transformer.hpp"
#include "fieldmark/runtime/network.hpp"

namespace fieldmark {

/// The layers of an image tower, with its tokens merged twice on the way. It is a chain of graphs of ordinary
/// operators, so it runs on any device; each image's tokens are merged between them.
class MergingNetwork {
 public:
  /// The parts of the tower around its layers.
  struct Ends {
    std::shared_ptr<ov::op::v0::Parameter> pixels;
    Node patches;                                       ///< What the first layer takes.
    std::function<ov::OutputVector(const Node&)> head;  ///< From a token for each patch to the outputs.
  };

  MergingNetwork(const Transformer& parts, const std::string& stack, const Ends& ends,
                 const std::string& device);

  /// As `Network::run`.
  std::vector<Matrix> run(const ov::Tensor& pixels);

 private:
  std::deque<Network> stages_;
  std::vector<int> counts_;  ///< Of the tokens in each stage.
};

}  // namespace fieldmark
