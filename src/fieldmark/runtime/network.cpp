#include "fieldmark/runtime/network.hpp"

#include <openvino/runtime/core.hpp>

#include <algorithm>

#include "fieldmark/base/parallel.hpp"

namespace fieldmark {
namespace {

ov::AnyMap settings(Arithmetic arithmetic) {
  ov::AnyMap settings{ov::num_streams(thread_count()), ov::inference_num_threads(thread_count()),
                      ov::hint::enable_hyper_threading(true), ov::hint::enable_cpu_pinning(false)};
  if (arithmetic == Arithmetic::int8) {
    // No precision hint: by default OpenVINO takes bfloat16 only where the CPU has it, but it obeys a hint
    // anywhere, at a fraction of the speed. Groups of 128 are faster than the default 32 and nearly as exact.
    settings.insert(ov::hint::dynamic_quantization_group_size(128));
  } else {
    settings.insert(ov::hint::inference_precision(ov::element::f32));
  }
  return settings;
}

Matrix to_matrix(const ov::Tensor& tensor) {
  const auto columns = static_cast<Eigen::Index>(tensor.get_shape().back());
  return Eigen::Map<const Matrix>(tensor.data<const float>(),
                                  static_cast<Eigen::Index>(tensor.get_size()) / columns, columns);
}

}  // namespace

Network::Network(const std::shared_ptr<ov::Model>& model, Arithmetic arithmetic)
    : compiled_(ov::Core().compile_model(model, "CPU", settings(arithmetic))) {}

ov::InferRequest Network::take_request() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return compiled_.create_infer_request();
  ov::InferRequest request = std::move(idle_.back());
  idle_.pop_back();
  return request;
}

void Network::give_back(ov::InferRequest request) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(request));
}

std::vector<Matrix> Network::run(const ov::Tensor& input) {
  ov::InferRequest request = take_request();
  request.set_input_tensor(input);
  request.start_async();  // Goes to whichever stream is free; `infer` would tie this thread to one.
  request.wait();
  std::vector<Matrix> outputs;
  for (const auto& output : compiled_.outputs()) outputs.push_back(to_matrix(request.get_tensor(output)));
  give_back(std::move(request));
  return outputs;
}

void Network::run(std::span<const float* const> inputs, std::span<float* const> outputs) {
  ov::InferRequest request = take_request();
  const auto bind = [&](const ov::Output<const ov::Node>& port, const float* values) {
    request.set_tensor(port, ov::Tensor(ov::element::f32, port.get_shape(), const_cast<float*>(values)));
  };
  for (std::size_t index = 0; index < outputs.size(); ++index) bind(compiled_.output(index), outputs[index]);
  for (std::size_t index = 0; index < inputs.size(); ++index) bind(compiled_.input(index), inputs[index]);
  request.infer();
  // An output that is also an input, or another output, has only the memory that was bound last.
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const ov::Tensor written = request.get_tensor(compiled_.output(index));
    const auto* values = written.data<const float>();
    if (values != outputs[index]) std::copy_n(values, written.get_size(), outputs[index]);
  }
  give_back(std::move(request));
}

std::vector<Eigen::Index> Network::output_sizes() const {
  std::vector<Eigen::Index> sizes;
  sizes.reserve(compiled_.outputs().size());
  for (const auto& output : compiled_.outputs())
    sizes.push_back(static_cast<Eigen::Index>(ov::shape_size(output.get_shape())));
  return sizes;
}

}  // namespace fieldmark
