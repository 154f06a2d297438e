#pragma once

#include <openvino/core/model.hpp>
#include <openvino/runtime/compiled_model.hpp>

#include <mutex>
#include <span>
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

  /// Runs a graph whose tensors are float32 and of fixed shapes on the caller's memory, with no copies.
  void run(std::span<const float* const> inputs, std::span<float* const> outputs);

  /// How many values each output of such a graph has.
  [[nodiscard]] std::vector<Eigen::Index> output_sizes() const;

 private:
  ov::InferRequest take_request();
  void give_back(ov::InferRequest request);

  ov::CompiledModel compiled_;
  std::mutex mutex_;
  std::vector<ov::InferRequest> idle_;
};

}  // namespace fieldmark
