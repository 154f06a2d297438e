#include "fieldmark/encoder/image_network.hpp"

#include <openvino/op/convert.hpp>
#include <openvino/op/convolution.hpp>

#include <algorithm>
#include <utility>

#include "fieldmark/base/error.hpp"
#include "fieldmark/runtime/network.hpp"

namespace fieldmark {
namespace {

class ImageNetwork : public ImageTower {
 public:
  ImageNetwork(const PatchConfig& config, std::function<std::vector<Matrix>(const ov::Tensor&)> run)
      : config_(config), run_(std::move(run)) {}

  [[nodiscard]] int side() const override { return config_.image_side; }
  [[nodiscard]] std::optional<Framing> crop() const override { return config_.crop; }

  EncodedImages encode(std::span<const Image> images) override {
    const auto extent = static_cast<std::size_t>(side());
    ov::Tensor pixels(ov::element::u8, {images.size(), extent, extent, 3});
    auto* next = pixels.data<std::uint8_t>();
    for (const Image& image : images) {
      if (image.pixels.size() != extent * extent * 3) {
        throw Error("the encoder takes {0} x {0} pixels, not {1} x {2}", side(), image.width, image.height);
      }
      next = std::ranges::copy(image.pixels, next).out;
    }
    const std::vector<Matrix> outputs = run_(pixels);
    EncodedImages encoded{.vectors = unit_outputs(outputs[0])};
    if (outputs.size() == 1) return encoded;
    const Eigen::Index cells = outputs[1].rows() / std::ssize(images);
    for (Eigen::Index first = 0; first < outputs[1].rows(); first += cells) {
      encoded.regions.push_back(unit_outputs(outputs[1].middleRows(first, cells)));
    }
    return encoded;
  }

 private:
  PatchConfig config_;
  std::function<std::vector<Matrix>(const ov::Tensor&)> run_;
};

}  // namespace

std::shared_ptr<ov::op::v0::Parameter> pixel_input(const PatchConfig& config) {
  if (config.patch_side > config.image_side) throw Error("the encoder's patches are larger than its images");
  return std::make_shared<ov::op::v0::Parameter>(
      ov::element::u8, ov::PartialShape{-1, config.image_side, config.image_side, 3});
}

Node embed_patches(const Node& pixels, const PatchConfig& config, const Safetensors& weights,
                   const std::string& name, int width) {
  const Shape filter_shape{width, 3, config.patch_side, config.patch_side};
  Matrix filters = weights.read(name, filter_shape);
  Matrix shifts(1, 3);
  // Inputs are (byte / 255 - mean) / deviation. The divisions are folded into the filters.
  for (int channel = 0; channel < 3; ++channel) {
    const Eigen::Index area = filters.cols() / 3;
    filters.middleCols(channel * area, area) /= 255 * config.deviation[channel];
    shifts(channel) = -255 * config.mean[channel];
  }
  const Node planes = transpose(make_node<ov::op::v0::Convert>(pixels, ov::element::f32), {0, 3, 1, 2});
  const Node patches = make_node<ov::op::v1::Convolution>(
      add(planes, constant(shifts, {1, 3, 1, 1})), constant(filters, filter_shape),
      ov::Strides(2, config.patch_side), ov::CoordinateDiff{0, 0}, ov::CoordinateDiff{0, 0},
      ov::Strides{1, 1});
  return transpose(reshape(patches, {0, width, config.count()}), {0, 2, 1});
}

std::unique_ptr<ImageTower> compile_image_tower(const PatchConfig& config, Arithmetic arithmetic,
                                                const std::function<ov::OutputVector(const Node&)>& graph,
                                                const std::string& device) {
  const auto pixels = pixel_input(config);
  const auto network = std::make_shared<Network>(
      std::make_shared<ov::Model>(graph(pixels), ov::ParameterVector{pixels}), arithmetic, device);
  return image_tower_of(config, [network](const ov::Tensor& bytes) { return network->run(bytes); });
}

std::unique_ptr<ImageTower> image_tower_of(const PatchConfig& config,
                                           std::function<std::vector<Matrix>(const ov::Tensor&)> run) {
  return std::make_unique<ImageNetwork>(config, std::move(run));
}

Matrix unit_outputs(Matrix vectors) {
  if (!vectors.allFinite())
    throw Error(
        "the encoder gave values that are not finite; its weights are damaged, or the device's 16-bit "
        "numbers are too small for it");
  normalize_rows(vectors);
  return vectors;
}

}  // namespace fieldmark
