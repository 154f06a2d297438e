#include "fieldmark/encoder/siglip_config.hpp"

#include "fieldmark/base/json.hpp"

namespace fieldmark {
namespace {

// A config leaves out the values that equal the defaults of the transformers library, so those stand here.
struct TowerSettings {
  Json settings;
  std::string file;

  [[nodiscard]] int size(const char* key, int usual) const {
    constexpr std::int64_t limit = 1 << 20;
    const auto value = settings.value(key, std::int64_t{usual});
    if (value < 1 || value > limit)
      throw Error("{}: {} is {}, but must be from 1 to {}", file, key, value, limit);
    return static_cast<int>(value);
  }

  [[nodiscard]] TransformerConfig transformer() const {
    const std::string activation = settings.value("hidden_act", "gelu_pytorch_tanh");
    if (activation != "gelu_pytorch_tanh") {
      throw Error("{}: the activation {} is not supported; SigLIP uses gelu_pytorch_tanh", file, activation);
    }
    const TransformerConfig config{.width = size("hidden_size", 768),
                                   .hidden_width = size("intermediate_size", 3072),
                                   .layers = size("num_hidden_layers", 12),
                                   .heads = size("num_attention_heads", 12),
                                   .epsilon = settings.value("layer_norm_eps", 1e-6F)};
    if (config.width % config.heads != 0) {
      throw Error("{}: hidden_size is not a multiple of num_attention_heads", file);
    }
    return config;
  }
};

}  // namespace

SiglipConfig read_siglip_config(const Path& file) {
  return read_json(file, [&](const Json& json) {
    if (const std::string type = json.value("model_type", ""); type != "siglip") {
      throw Error(R"({}: model_type is "{}", but only "siglip" is supported)", file.string(), type);
    }
    const TowerSettings vision{json.value("vision_config", Json::object()), file.string()};
    const TowerSettings text{json.value("text_config", Json::object()), file.string()};
    return SiglipConfig{.vision = vision.transformer(),
                        .image_side = vision.size("image_size", 224),
                        .patch_side = vision.size("patch_size", 16),
                        .text = text.transformer(),
                        .vocabulary = text.size("vocab_size", 32000),
                        .text_positions = text.size("max_position_embeddings", 64)};
  });
}

}  // namespace fieldmark
