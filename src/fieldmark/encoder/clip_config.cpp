#include "fieldmark/encoder/clip_config.hpp"

#include <algorithm>
#include <set>

#include "fieldmark/encoder/tower_settings.hpp"

namespace fieldmark {
namespace {

using Channels = std::array<float, 3>;

constexpr float clip_epsilon = 1e-5F;

// Both libraries default to OpenAI's values.
constexpr Channels usual_mean{0.48145466F, 0.4578275F, 0.40821073F};
constexpr Channels usual_deviation{0.26862954F, 0.26130258F, 0.27577711F};

Channels channels(const TowerSettings& from, const char* key, const Channels& usual) {
  const Json value = from.settings.value(key, Json(usual));
  return value.is_number() ? Channels{value, value, value} : value.get<Channels>();
}

void read_levels(const TowerSettings& from, const char* mean, const char* deviation, PatchConfig& patches) {
  patches.mean = channels(from, mean, usual_mean);
  patches.deviation = channels(from, deviation, usual_deviation);
  if (std::ranges::min(patches.deviation) <= 0) throw Error("{}: {} must be positive", from.file, deviation);
}

Framing centre_crop(int side, int short_side, Framing::Rounding rounding) {
  return {.width = side, .height = side, .short_side = short_side, .rounding = rounding};
}

/// A size is a number, or an object with a height and an equal width.
int square_side(const TowerSettings& processor, const char* key, int usual) {
  if (!processor.settings.value(key, Json()).is_object()) return processor.size(key, usual);
  const int height = processor.part(key).size("height", usual);
  processor.part(key).require("width", height);
  return height;
}

void read_processor(const TowerSettings& processor, PatchConfig& patches) {
  constexpr int bicubic = 3;
  processor.require("resample", bicubic);
  for (const char* step : {"do_resize", "do_rescale", "do_normalize"}) processor.require(step, true);
  if (std::abs(255 * processor.settings.value("rescale_factor", 1.0 / 255) - 1) > 1e-4)
    throw Error("{}: rescale_factor must be 1/255", processor.file);
  read_levels(processor, "image_mean", "image_std", patches);

  const int side = patches.image_side;
  const Json size = processor.settings.value("size", Json());
  const bool stretches = size.is_object() && !size.value("height", Json()).is_null();
  if (stretches) {
    patches.crop.reset();
  } else {
    processor.require("do_center_crop", true);
    const int short_side =
        size.is_object() ? processor.part("size").size("shortest_edge", side) : processor.size("size", side);
    if (short_side > 4 * side) throw Error("{}: size is far above the model's {}", processor.file, side);
    patches.crop = centre_crop(side, short_side, Framing::Rounding::down);
  }
  const char* key = stretches ? "size" : "crop_size";
  if (square_side(processor, key, side) != side)
    throw Error("{}: {} is not the model's image_size, {}", processor.file, key, side);
}

/// In old configs a `_dict` twin, where there is one, overrules the tower's settings.
TowerSettings transformers_tower(const TowerSettings& model, const std::string& key) {
  const std::string twin = key + "_dict";
  return model.part(model.settings.value(twin, Json()).is_null() ? key.c_str() : twin.c_str());
}

ClipConfig from_transformers(const TowerSettings& model) {
  if (const std::string type = model.settings.value("model_type", ""); type != "clip") {
    throw Error(R"({}: model_type is "{}", but only "clip", and "siglip" with a spiece.model, are supported)",
                model.file, type);
  }
  const TowerSettings vision = transformers_tower(model, "vision_config");
  const TowerSettings text = transformers_tower(model, "text_config");
  constexpr MlpActivation usual = MlpActivation::quick_gelu;
  const int side = vision.size("image_size", 224);
  return {.vision = vision.transformer({768, 3072, 12, 12, clip_epsilon, usual}),
          .patches = {side, vision.size("patch_size", 32), usual_mean, usual_deviation,
                      centre_crop(side, side, Framing::Rounding::down)},
          .text = text.transformer({512, 2048, 12, 8, clip_epsilon, usual, WeightLayout::transformers, true}),
          .vocabulary = text.size("vocab_size", 49408),
          .text_positions = text.size("max_position_embeddings", 77),
          .dimensions = model.size("projection_dim", 512)};
}

/// open_clip describes many architectures. A setting that is neither `known` nor switched off makes another.
void refuse_variants(const TowerSettings& part, const std::set<std::string_view>& known) {
  for (const auto& [key, value] : part.settings.items()) {
    if (known.contains(key) || value.is_null() || value == false) continue;
    throw Error("{}: {} is {}, but only plain CLIP with a ViT and a text transformer is supported", part.file,
                key, to_text(value));
  }
}

TransformerConfig open_clip_tower(const TowerSettings& tower, int width, int heads, bool quick_gelu) {
  const double hidden_width = width * tower.settings.value("mlp_ratio", 4.0);
  if (hidden_width < 1 || hidden_width > 1e6) throw Error("{}: mlp_ratio is out of range", tower.file);
  if (heads < 1 || width % heads != 0) throw Error("{}: the heads do not divide the width", tower.file);
  return {.width = width,
          .hidden_width = static_cast<int>(hidden_width),
          .layers = tower.size("layers", 12),
          .heads = heads,
          .epsilon = clip_epsilon,
          .activation = quick_gelu ? MlpActivation::quick_gelu : MlpActivation::gelu,
          .layout = WeightLayout::open_clip};
}

PatchConfig open_clip_patches(const TowerSettings& vision, const TowerSettings& preprocessing) {
  const int side = vision.size("image_size", 224);
  PatchConfig patches{side, vision.size("patch_size", 16)};
  read_levels(preprocessing, "mean", "std", patches);
  preprocessing.require("interpolation", "bicubic");
  if (preprocessing.settings.value("resize_mode", "") == "squash") return patches;
  preprocessing.require("resize_mode", "shortest");
  patches.crop = centre_crop(side, side, Framing::Rounding::to_even);
  return patches;
}

ClipConfig from_open_clip(const TowerSettings& config) {
  const TowerSettings model{config.settings.at("model_cfg"), config.file};
  const TowerSettings vision = model.part("vision_cfg");
  const TowerSettings text = model.part("text_cfg");
  refuse_variants(model, {"embed_dim", "quick_gelu", "vision_cfg", "text_cfg", "custom_text",
                          "init_logit_scale", "init_logit_bias"});
  refuse_variants(vision, {"layers", "width", "head_width", "mlp_ratio", "patch_size", "image_size",
                           "pool_type", "patch_dropout", "final_ln_after_pool", "output_tokens"});
  refuse_variants(text, {"layers", "width", "heads", "mlp_ratio", "context_length", "vocab_size", "pool_type",
                         "pad_id", "final_ln_after_pool", "output_tokens"});
  vision.require("pool_type", "tok");
  text.require("pool_type", "argmax");
  if (vision.settings.value("layers", Json()).is_array())
    throw Error("{}: the image tower is a ResNet, but only a ViT is supported", config.file);

  const bool quick_gelu = model.settings.value("quick_gelu", false);
  const int width = vision.size("width", 768);
  ClipConfig clip{.vision = open_clip_tower(vision, width, width / vision.size("head_width", 64), quick_gelu),
                  .patches = open_clip_patches(vision, config.part("preprocess_cfg")),
                  .text = open_clip_tower(text, text.size("width", 512), text.size("heads", 8), quick_gelu),
                  .vocabulary = text.size("vocab_size", 49408),
                  .text_positions = text.size("context_length", 77),
                  .dimensions = model.size("embed_dim", 512)};
  clip.text.causal = true;
  return clip;
}

}  // namespace

ClipConfig read_clip_config(const Path& folder, const EncoderFiles& files) {
  const Path file = folder / files.config;
  ClipConfig config = read_json(file, [&](const Json& json) {
    return (files.family == EncoderFamily::open_clip ? from_open_clip : from_transformers)({json, file});
  });
  if (config.text_positions < 3) throw Error("{}: the text tower has no room for a word", file.string());
  if (files.preprocessing.empty()) return config;
  read_json(folder / files.preprocessing, [&](const Json& json) {
    read_processor({json.value("image_processor", json), folder / files.preprocessing}, config.patches);
  });
  return config;
}

}  // namespace fieldmark
