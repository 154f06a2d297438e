#include "fieldmark/encoder/clip.hpp"

#include <openvino/op/gather.hpp>
#include <openvino/op/pad.hpp>
#include <openvino/op/shape_of.hpp>
#include <openvino/op/slice.hpp>

#include "fieldmark/encoder/clip_config.hpp"
#include "fieldmark/encoder/clip_tokenizer.hpp"

namespace fieldmark {
namespace {

struct TowerNames {
  std::string inputs;  ///< The patch filters or the token table.
  std::string positions;
  std::string stack;
  std::string final_norm;
  std::string projection;
  std::string class_token;  ///< The image tower alone has these two.
  std::string first_norm;
};

TowerNames image_names(WeightLayout layout) {
  if (layout == WeightLayout::open_clip) {
    return {"visual.conv1.weight", "visual.positional_embedding", "visual.transformer", "visual.ln_post",
            "visual.proj",         "visual.class_embedding",      "visual.ln_pre"};
  }
  const std::string tower = "vision_model.";
  return {tower + "embeddings.patch_embedding.weight",
          tower + "embeddings.position_embedding.weight",
          tower + "encoder",
          tower + "post_layernorm",
          "visual_projection.weight",
          tower + "embeddings.class_embedding",
          tower + "pre_layrnorm"};  // So spelled in the library.
}

TowerNames text_names(WeightLayout layout, const Safetensors& weights) {
  if (layout == WeightLayout::open_clip) {
    const std::string tower = weights.has("text.token_embedding.weight") ? "text." : "";
    return {tower + "token_embedding.weight", tower + "positional_embedding", tower + "transformer",
            tower + "ln_final", tower + "text_projection"};
  }
  const std::string tower = "text_model.";
  return {tower + "embeddings.token_embedding.weight", tower + "embeddings.position_embedding.weight",
          tower + "encoder", tower + "final_layer_norm", "text_projection.weight"};
}

/// From the last layer into the space that the towers share.
Node project(const Transformer& parts, const TowerNames& names, const Node& tokens, int dimensions) {
  const int width = parts.config.width;
  const Matrix weights = parts.config.layout == WeightLayout::open_clip
                             ? parts.weights->read(names.projection, {width, dimensions}).transpose()
                             : parts.weights->read(names.projection, {dimensions, width});
  return linear(parts.layer_norm(tokens, names.final_norm), weights, Matrix::Zero(1, dimensions),
                Arithmetic::float32);
}

/// The class token and the patches, with their positions.
Node image_tokens(const Node& pixels, const Transformer& parts, const TowerNames& names,
                  const PatchConfig& config) {
  const int width = parts.config.width;
  const Node patches = embed_patches(pixels, config, *parts.weights, names.inputs, width);
  const Node with_room = make_node<ov::op::v1::Pad>(patches, integers({0, 1, 0}), integers({0, 0, 0}),
                                                    ov::op::PadMode::CONSTANT);
  Matrix offsets = parts.weights->read(names.positions, {config.count() + 1, width});
  offsets.row(0) += parts.weights->read(names.class_token, {width});
  return parts.layer_norm(add(with_room, constant(offsets)), names.first_norm);
}

/// There are no regions. Only the class token was trained to meet the phrases, and marks that were checked on
/// patches were less often true than those checked on whole images.
ov::OutputVector image_outputs(const Node& pixels, const Transformer& parts, const ClipConfig& config) {
  const TowerNames names = image_names(parts.config.layout);
  const Node whole =
      parts.layers(image_tokens(pixels, parts, names, config.patches), names.stack, KeptTokens::first);
  return {project(parts, names, whole, config.dimensions)};
}

/// As many rows of `table` as `words` has positions.
Node first_positions(const Matrix& table, const Node& words) {
  const ov::Dimension length = words.get_partial_shape()[1];
  if (length.is_static()) return constant(table.topRows(length.get_length()));
  const Node count =
      make_node<ov::op::v8::Gather>(make_node<ov::op::v3::ShapeOf>(words), integers({1}), integers({0}));
  return make_node<ov::op::v8::Slice>(constant(table), integers({0}), count, integers({1}), integers({0}));
}

}  // namespace

std::unique_ptr<ImageTower> load_clip_image_tower(const Path& folder, const EncoderFiles& files,
                                                  Arithmetic arithmetic, const std::string& device) {
  const ClipConfig config = read_clip_config(folder, files);
  const Safetensors weights(folder / files.weights);
  const auto graph = [&](const Node& pixels) {
    return image_outputs(pixels, {&weights, config.vision, arithmetic}, config);
  };
  return compile_image_tower(config.patches, arithmetic, graph, device);
}

TextModel read_clip_text_model(const Path& folder, const EncoderFiles& files) {
  const ClipConfig config = read_clip_config(folder, files);
  const auto weights = std::make_shared<const Safetensors>(folder / files.weights);
  const TowerNames names = text_names(config.text.layout, *weights);
  std::vector<Path> vocabulary;
  vocabulary.reserve(files.tokenizer.size());
  for (const auto& name : files.tokenizer) vocabulary.push_back(folder / name);
  // The tower is causal and pools at the end token, so the padding after it could change nothing.
  const auto graph = [=](const Node& words, Arithmetic arithmetic) {
    const Transformer parts{weights.get(), config.text, arithmetic};
    const Matrix positions = weights->read(names.positions, {config.text_positions, config.text.width});
    const Node last =
        parts.layers(add(words, first_positions(positions, words)), names.stack, KeptTokens::last);
    return project(parts, names, last, config.dimensions);
  };
  return {.tokenizer = std::make_shared<ClipTokenizer>(vocabulary, files.family == EncoderFamily::open_clip),
          .weights = weights,
          .table = names.inputs,
          .vocabulary = config.vocabulary,
          .width = config.text.width,
          .positions = config.text_positions,
          .graph = graph};
}

}  // namespace fieldmark
