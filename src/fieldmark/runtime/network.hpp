#pragma once

#include <openvino/core/model.hpp>
#include <openvino/runtime/compiled_model.hpp>

#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "fieldmark/runtime/graph.hpp"

namespace fieldmark {

/// `name` as OpenVINO spells it, as in GPU.1 or HETERO:GPU,CPU. Refuses a device that this machine lacks, and
/// one that cannot compute in float32 where that is needed.
std::string usable_device(const std::string& name, bool needs_float32);

/// A graph compiled for a device; on the CPU, with a stream per thread. Throughput comes from calling `run`
/// on every thread.
class Network {
 public:
  Network(const std::shared_ptr<ov::Model>& model, Arithmetic arithmetic, const std::string& device = "CPU");

  /// Each output of the graph, with its last axis as the columns and all the others as the rows.
  std::vector<Matrix> run(const ov::TensorVector& inputs);
  std::vector<Matrix> run(const ov::Tensor& input) { return run(ov::TensorVector{input}); }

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
