#include "fieldmark/runtime/network.hpp"

#include <fmt/format.h>
#include <openvino/runtime/core.hpp>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parallel.hpp"

namespace fieldmark {
namespace {

using Names = std::vector<std::string>;

/// Whether the device only shares the work out among others.
bool is_virtual(const std::string& device) {
  return std::ranges::count(Names{"AUTO", "HETERO", "MULTI"}, device.substr(0, device.find(':'))) > 0;
}

/// The real devices that `device` names. In a list, -CPU leaves one out and GPU(4) gives it a count.
Names members_of(const std::string& device) {
  if (!is_virtual(device)) return {device};
  Names members;
  std::istringstream list(device);
  std::string member;
  std::getline(list, member, ':');
  while (std::getline(list, member, ',')) {
    if (!member.starts_with('-')) members.push_back(member.substr(0, member.find('(')));
  }
  return members;
}

/// The first device of a kind is listed as GPU where it is alone and else as GPU.0, and answers to both.
bool is_among(const std::string& member, const Names& present) {
  return std::ranges::any_of(present, [&](const std::string& device) {
    return device == member || device == member + ".0" || device + ".0" == member;
  });
}

ov::AnyMap cpu_settings(Arithmetic arithmetic) {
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

ov::AnyMap settings(Arithmetic arithmetic, const std::string& device) {
  if (device == "CPU") return cpu_settings(arithmetic);
  ov::AnyMap settings{ov::hint::performance_mode(ov::hint::PerformanceMode::THROUGHPUT)};
  // Left to itself, a GPU computes in float16.
  if (arithmetic == Arithmetic::float32)
    settings.insert(ov::hint::execution_mode(ov::hint::ExecutionMode::ACCURACY));
  if (is_virtual(device)) settings.insert(ov::device::properties("CPU", cpu_settings(arithmetic)));
  return settings;
}

ov::CompiledModel compile(const std::shared_ptr<ov::Model>& model, Arithmetic arithmetic,
                          const std::string& device) {
  try {
    return ov::Core().compile_model(model, device, settings(arithmetic, device));
  } catch (const ov::Exception& failure) {
    if (device == "CPU") throw;
    throw Error("the device {} cannot run this model; --device CPU can. OpenVINO says: {}", device,
                failure.what());
  }
}

Matrix to_matrix(const ov::Tensor& tensor) {
  const auto columns = static_cast<Eigen::Index>(tensor.get_shape().back());
  return Eigen::Map<const Matrix>(tensor.data<const float>(),
                                  static_cast<Eigen::Index>(tensor.get_size()) / columns, columns);
}

}  // namespace

std::string usable_device(const std::string& name, bool needs_float32) {
  std::string device = name;
  std::ranges::transform(device, device.begin(),
                         [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); });
  if (device == "CPU") return device;
  if (device.starts_with("CUDA") || device.starts_with("MPS")) {
    throw UsageError(
        "--device takes OpenVINO's devices, and {0} is PyTorch's. From Python, give "
        R"(encoder=fieldmark.torch.TorchEncoder(NAME, device="{0}"))",
        name);
  }
  const ov::Core core;
  const Names present = core.get_available_devices();
  for (const std::string& member : members_of(device)) {
    if (!is_among(member, present)) {
      throw Error(
          R"(OpenVINO finds no device "{}" here, only {}. Its GPU and NPU are Intel's, and need their )"
          "drivers; other GPUs are served by fieldmark.torch.TorchEncoder in Python",
          member, fmt::join(present, ", "));
    }
    if (needs_float32 && std::ranges::count(core.get_property(member, ov::device::capabilities),
                                            ov::device::capability::FP32) == 0)
      throw Error("the device {} cannot compute in float32, which --precision exact asks for", member);
  }
  return device;
}

Network::Network(const std::shared_ptr<ov::Model>& model, Arithmetic arithmetic, const std::string& device)
    : compiled_(compile(model, arithmetic, device)) {}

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

std::vector<Matrix> Network::run(const ov::TensorVector& inputs) {
  ov::InferRequest request = take_request();
  for (std::size_t index = 0; index < inputs.size(); ++index) request.set_input_tensor(index, inputs[index]);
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
