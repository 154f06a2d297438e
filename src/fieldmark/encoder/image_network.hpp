#pragma once

#include <openvino/op/parameter.hpp>
#include <openvino/runtime/tensor.hpp>

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fieldmark/encoder/encoder.hpp"
#include "fieldmark/runtime/graph.hpp"

namespace fieldmark {

// What the image towers of all models share.

struct PatchConfig {
  int image_side = 0;
  int patch_side = 0;
  std::array<float, 3> mean{};  ///< Of red, green and blue, which run from 0 to 1.
  std::array<float, 3> deviation{};
  std::optional<Framing> crop;

  [[nodiscard]] std::int64_t count() const {
    return std::int64_t{image_side / patch_side} * (image_side / patch_side);
  }
};

/// The input of an image tower: [batch, side, side, 3] bytes.
std::shared_ptr<ov::op::v0::Parameter> pixel_input(const PatchConfig& config);

/// Those bytes to [batch, patch, width], by the filters called `name`.
Node embed_patches(const Node& pixels, const PatchConfig& config, const Safetensors& weights,
                   const std::string& name, int width);

/// `graph` turns bytes into the image's vector and, if the model has them, the vectors of its regions.
std::unique_ptr<ImageTower> compile_image_tower(const PatchConfig& config, Arithmetic arithmetic,
                                                const std::function<ov::OutputVector(const Node&)>& graph,
                                                const std::string& device);

/// The same for a network that is not one graph. `run` answers as `Network::run` does.
std::unique_ptr<ImageTower> image_tower_of(const PatchConfig& config,
                                           std::function<std::vector<Matrix>(const ov::Tensor&)> run);

/// A tower's outputs at unit length. Refuses values that are not finite.
Matrix unit_outputs(Matrix vectors);

}  // namespace fieldmark
