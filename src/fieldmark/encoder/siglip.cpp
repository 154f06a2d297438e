#include "fieldmark/encoder/siglip.hpp"

#include <openvino/op/convert.hpp>
#include <openvino/op/convolution.hpp>
#include <openvino/op/parameter.hpp>

#include "fieldmark/base/error.hpp"
#include "fieldmark/encoder/pooling_head.hpp"
#include "fieldmark/encoder/siglip_config.hpp"
#include "fieldmark/encoder/tokenizer.hpp"
#include "fieldmark/runtime/network.hpp"

namespace fieldmark {
namespace {

/// [batch, side, side, 3] bytes to tokens.
Node embed_patches(const Node& pixels, const Safetensors& weights, const SiglipConfig& config) {
  const std::string name = "vision_model.embeddings.";
  const int width = config.vision.width;
  const std::int64_t grid = config.image_side / config.patch_side;
  const Shape filter_shape{width, 3, config.patch_side, config.patch_side};
  // Inputs are (byte - 127.5) / 127.5. The division is folded into the filters.
  const Node filters =
      constant(weights.read(name + "patch_embedding.weight", filter_shape) / 127.5F, filter_shape);
  const Node planes = transpose(make_node<ov::op::v0::Convert>(pixels, ov::element::f32), {0, 3, 1, 2});
  const Node patches = make_node<ov::op::v1::Convolution>(
      add(planes, constant(Matrix::Constant(1, 1, -127.5F))), filters, ov::Strides(2, config.patch_side),
      ov::CoordinateDiff{0, 0}, ov::CoordinateDiff{0, 0}, ov::Strides{1, 1});
  Matrix offsets = weights.read(name + "position_embedding.weight", {grid * grid, width});
  offsets.rowwise() += weights.read(name + "patch_embedding.bias", {width}).row(0);
  return add(transpose(reshape(patches, {0, width, grid * grid}), {0, 2, 1}), constant(offsets));
}

std::shared_ptr<ov::Model> image_graph(const Safetensors& weights, const SiglipConfig& config,
                                       Arithmetic arithmetic) {
  const Transformer parts{&weights, config.vision, arithmetic};
  const auto pixels = std::make_shared<ov::op::v0::Parameter>(
      ov::element::u8, ov::PartialShape{-1, config.image_side, config.image_side, 3});
  const Node encoded = parts.layers(embed_patches(pixels, weights, config), "vision_model.encoder", false);
  const Node tokens = parts.layer_norm(encoded, "vision_model.post_layernorm");
  const PoolingHead head(parts);
  return std::make_shared<ov::Model>(ov::OutputVector{head.whole_image(tokens), head.regions(tokens)},
                                     ov::ParameterVector{pixels});
}

/// Takes token embeddings rather than ids, so that the table of the whole vocabulary stays on disk.
std::shared_ptr<ov::Model> text_graph(const Safetensors& weights, const SiglipConfig& config,
                                      Arithmetic arithmetic) {
  const Transformer parts{&weights, config.text, arithmetic};
  const auto words = std::make_shared<ov::op::v0::Parameter>(
      ov::element::f32, ov::PartialShape{-1, config.text_positions, config.text.width});
  const Matrix positions = weights.read("text_model.embeddings.position_embedding.weight",
                                        {config.text_positions, config.text.width});
  // The model attends to its padding and pools at the last position, so none of it can be dropped.
  const Node last = parts.layers(add(words, constant(positions)), "text_model.encoder", true);
  const Node vectors = parts.unquantised().dense(parts.layer_norm(last, "text_model.final_layer_norm"),
                                                 "text_model.head", config.vision.width);
  return std::make_shared<ov::Model>(ov::OutputVector{vectors}, ov::ParameterVector{words});
}

Matrix unit_vectors(Matrix vectors) {
  if (!vectors.allFinite())
    throw Error("the encoder gave values that are not finite; its weights are damaged");
  normalize_rows(vectors);
  return vectors;
}

class SiglipImageTower : public ImageTower {
 public:
  SiglipImageTower(const Path& folder, Arithmetic arithmetic)
      : config_(read_siglip_config(folder / "config.json")),
        network_(image_graph(Safetensors(folder / "model.safetensors"), config_, arithmetic), arithmetic) {}

  [[nodiscard]] int side() const override { return config_.image_side; }

  EncodedImages encode(std::span<const Image> images) override {
    const auto extent = static_cast<std::size_t>(side());
    ov::Tensor pixels(ov::element::u8, {images.size(), extent, extent, 3});
    auto* next = pixels.data<std::uint8_t>();
    for (const Image& image : images) {
      if (image.pixels.size() != extent * extent * 3) {
        throw Error("the encoder takes {0} x {0} pixels, not {1} x {2}", side(), image.width, image.height);
      }
      next = std::copy(image.pixels.begin(), image.pixels.end(), next);
    }
    const std::vector<Matrix> outputs = network_.run(pixels);
    EncodedImages encoded{.vectors = unit_vectors(outputs[0])};
    const Eigen::Index cells = outputs[1].rows() / std::ssize(images);
    for (Eigen::Index first = 0; first < outputs[1].rows(); first += cells) {
      encoded.regions.push_back(unit_vectors(outputs[1].middleRows(first, cells)));
    }
    return encoded;
  }

 private:
  SiglipConfig config_;
  Network network_;
};

class SiglipTextTower : public TextTower {
 public:
  SiglipTextTower(const Path& folder, Arithmetic arithmetic)
      : config_(read_siglip_config(folder / "config.json")),
        weights_(folder / "model.safetensors"),
        tokenizer_(folder / "spiece.model"),
        network_(text_graph(weights_, config_, arithmetic), arithmetic) {}

  Matrix encode(std::span<const std::string> phrases) override {
    std::vector<int> ids;
    for (const auto& phrase : phrases) {
      const auto tokens = tokenizer_.tokenize(phrase, config_.text_positions);
      ids.insert(ids.end(), tokens.begin(), tokens.end());
    }
    Matrix words = weights_.read_rows("text_model.embeddings.token_embedding.weight",
                                      {config_.vocabulary, config_.text.width}, ids);
    const ov::Shape shape{phrases.size(), ids.size() / phrases.size(),
                          static_cast<std::size_t>(words.cols())};
    return unit_vectors(network_.run({ov::element::f32, shape, words.data()}).front());
  }

 private:
  SiglipConfig config_;
  Safetensors weights_;
  SiglipTokenizer tokenizer_;
  Network network_;
};

}  // namespace

std::unique_ptr<ImageTower> load_siglip_image_tower(const Path& folder, Arithmetic arithmetic) {
  return std::make_unique<SiglipImageTower>(folder, arithmetic);
}

std::unique_ptr<TextTower> load_siglip_text_tower(const Path& folder, Arithmetic arithmetic) {
  return std::make_unique<SiglipTextTower>(folder, arithmetic);
}

}  // namespace fieldmark
