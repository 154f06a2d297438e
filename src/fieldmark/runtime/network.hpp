#pragma once

#include <openvino/core/model.hpp>
#include <openvino/runtime/compiled_model.hpp>

#include <mutex>
#include <vector>

#include "fieldmark/runtime/graph.hpp"

namespace fieldmark {

/// A graph compiled for the CPU with a stream per thread. Throughput comes from calling `run` on every
/// thread.
class Network {
 public:
  Network(const std::shared_ptr<ov::Model>& model, Arithmetic arithmetic);

  /// Each output of the graph, with its last axis as the columns and all the others as the rows.
  std::vector<Matrix> run(const ov::Tensor& input);

 private:
  ov::InferRequest take_request();

  ov::CompiledModel compiled_;
  std::mutex mutex_;
  std::vector<ov::InferRequest> idle_;
};

}  // namespace fieldmark
