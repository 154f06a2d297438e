#include "fieldmark/encoder/siglip_config.hpp"

#include "fieldmark/encoder/tower_settings.hpp"

namespace fieldmark {
namespace {

TransformerConfig siglip_tower(const TowerSettings& tower) {
  tower.require("hidden_act", "gelu_pytorch_tanh");
  return tower.transformer({.width = 768, .hidden_width = 3072, .layers = 12, .heads = 12, .epsilon = 1e-6F});
}

}  // namespace

SiglipConfig read_siglip_config(const Path& file) {
  return read_json(file, [&](const Json& json) {
    if (const std::string type = json.value("model_type", ""); type != "siglip") {
      throw Error(R"({}: model_type is "{}", but beside spiece.model only "siglip" is supported)",
                  file.string(), type);
    }
    const TowerSettings model{json, file.string()};
    const TowerSettings vision = model.part("vision_config");
    const TowerSettings text = model.part("text_config");
    return SiglipConfig{.vision = siglip_tower(vision),
                        .patches = {.image_side = vision.size("image_size", 224),
                                    .patch_side = vision.size("patch_size", 16),
                                    .mean = {0.5F, 0.5F, 0.5F},
                                    .deviation = {0.5F, 0.5F, 0.5F}},
                        .text = siglip_tower(text),
                        .vocabulary = text.size("vocab_size", 32000),
                        .text_positions = text.size("max_position_embeddings", 64)};
  });
}

}  // namespace fieldmark
