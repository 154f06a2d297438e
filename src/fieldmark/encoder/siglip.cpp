#include "fieldmark/encoder/siglip.hpp"

#include "fieldmark/encoder/merging_network.hpp"
#include "fieldmark/encoder/pooling_head.hpp"
#include "fieldmark/encoder/siglip_config.hpp"

namespace fieldmark {
namespace {

constexpr const char* image_stack = "vision_model.encoder";

Node image_tokens(const Node& pixels, const Transformer& parts, const PatchConfig& config) {
  const std::string name = "vision_model.embeddings.";
  const int width = parts.config.width;
  const Node patches = embed_patches(pixels, config, *parts.weights, name + "patch_embedding.weight", width);
  Matrix offsets = parts.weights->read(name + "position_embedding.weight", {config.count(), width});
  offsets.rowwise() += parts.weights->read(name + "patch_embedding.bias", {width}).row(0);
  return add(patches, constant(offsets));
}

ov::OutputVector image_outputs(const Node& encoded, const Transformer& parts) {
  const Node tokens = parts.layer_norm(encoded, "vision_model.post_layernorm");
  const PoolingHead head(parts);
  return {head.whole_image(tokens), head.regions(tokens)};
}

}  // namespace

std::unique_ptr<ImageTower> load_siglip_image_tower(const Path& folder, Arithmetic arithmetic,
                                                    const std::string& device) {
  const SiglipConfig config = read_siglip_config(folder / "config.json");
  const Safetensors weights(folder / "model.safetensors");
  const Transformer parts{&weights, config.vision, arithmetic};
  const auto graph = [&](const Node& pixels) {
    const Node tokens = image_tokens(pixels, parts, config.patches);
    return image_outputs(parts.layers(tokens, image_stack, KeptTokens::all), parts);
  };
  return compile_image_tower(config.patches, arithmetic, graph, device);
}

std::unique_ptr<ImageTower> load_merging_siglip_tower(const Path& folder, Arithmetic arithmetic,
                                                      const std::string& device) {
  const SiglipConfig config = read_siglip_config(folder / "config.json");
  const Safetensors weights(folder / "model.safetensors");
  Transformer parts{&weights, config.vision, arithmetic};
  // The two forms of GELU differ by under 0.0005, and on AVX2 OpenVINO takes three times as long over tanh's.
  parts.config.activation = MlpActivation::gelu;
  const auto pixels = pixel_input(config.patches);
  const MergingNetwork::Ends ends{pixels, image_tokens(pixels, parts, config.patches),
                                  [&](const Node& encoded) { return image_outputs(encoded, parts); }};
  const auto network = std::make_shared<MergingNetwork>(parts, image_stack, ends, device);
  return image_tower_of(config.patches, [network](const ov::Tensor& bytes) { return network->run(bytes); });
}

TextModel read_siglip_text_model(const Path& folder) {
  const SiglipConfig config = read_siglip_config(folder / "config.json");
  const auto weights = std::make_shared<const Safetensors>(folder / "model.safetensors");
  const auto graph = [=](const Node& words, Arithmetic arithmetic) {
    const Transformer parts{weights.get(), config.text, arithmetic};
    const Matrix positions = weights->read("text_model.embeddings.position_embedding.weight",
                                           {config.text_positions, config.text.width});
    const Node last = parts.layers(add(words, constant(positions)), "text_model.encoder", KeptTokens::last);
    return parts.unquantised().dense(parts.layer_norm(last, "text_model.final_layer_norm"), "text_model.head",
                                     config.vision.width);
  };
  return {.tokenizer = std::make_shared<SiglipTokenizer>(folder / "spiece.model"),
          .weights = weights,
          .table = "text_model.embeddings.token_embedding.weight",
          .vocabulary = config.vocabulary,
          .width = config.text.width,
          .positions = config.text_positions,
          // The model attends to its padding and pools at the last position, so none of it can be dropped.
          .padded = true,
          .graph = graph};
}

}  // namespace fieldmark
