#include "fieldmark/study/models/train_inputs.hpp"

#include <algorithm>

#include "fieldmark/base/json.hpp"
#include "fieldmark/data/column_choice.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/encoder/fingerprint.hpp"
#include "fieldmark/study/inputs/sample.hpp"
#include "fieldmark/study/inputs/views.hpp"
#include "fieldmark/study/models/train_pixels.hpp"

namespace fieldmark {
namespace {

using Names = std::vector<std::string>;
using Shape = std::vector<std::int64_t>;

// Its value is a JSON object with the inputs' kind and shape, and what else it takes to make them.
constexpr const char* input_key = "fieldmark.input";
constexpr int largest_side = 256;

TrainingInputs described(TrainingInputs inputs, const Json& details = Json::object()) {
  Json description{{"kind", inputs.kind}, {"shape", inputs.shape}};
  description.update(details);
  inputs.metadata[input_key] = to_text(description);
  return inputs;
}

TrainingInputs flat_inputs(const char* kind, Matrix values) {
  Shape shape{values.cols()};
  return {kind, std::move(shape), std::move(values)};
}

TrainingInputs pixel_inputs(Dataset& dataset, Shape shape, const Progress& progress) {
  return described(read_pixel_inputs(dataset, std::move(shape), progress),
                   {{"resize", "stretch"}, {"interpolation", "bicubic"}, {"pixel_max", 1}});
}

TrainingInputs column_inputs(Dataset& dataset) {
  Matrix values = feature_values(*dataset.features, dataset.items);
  hash_with_vectors(dataset.items, values);
  return described(flat_inputs("columns", std::move(values)), {{"columns", dataset.features->names}});
}

TrainingInputs feature_inputs(Dataset& dataset, const DataOptions& options) {
  return described(flat_inputs("features", feature_view(dataset, options).vectors.release()));
}

TrainingInputs embedding_inputs(Dataset& dataset, Embedder& embedder) {
  const EncoderIdentity& identity = embedder.identity();
  Json encoder{
      {"encoder", identity.name}, {"digest", identity.digest}, {"precision", name_of(identity.precision)}};
  if (!identity.fingerprint.empty()) encoder["fingerprint"] = identity.fingerprint;
  return described(flat_inputs("embedding", embedder.embed_images(dataset)), encoder);
}

/// Makes the dataset's features the model's own, in its order.
void select_features(Dataset& dataset, const Names& wanted) {
  if (!dataset.features)
    throw UsageError("the model was trained on the columns {}; give a table of them with --feature-columns",
                     quoted_names(wanted));
  const Names& names = dataset.features->names;
  if (names == wanted) return;
  Rows places(wanted.size());
  std::ranges::transform(wanted, places.begin(), [&](const std::string& name) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
      throw Error(R"(the model was trained on a column "{}", but the features of {} are {})", name,
                  dataset.source.string(), quoted_names(names));
    return static_cast<int>(found - names.begin());
  });
  dataset.features = std::make_shared<const FeatureColumns>(
      FeatureColumns{wanted, dataset.features->values(Eigen::all, places)});
}

/// A model's `input_key`.
struct InputRecipe {
  std::string kind;
  Shape shape;
  Names columns;
  EncoderOptions encoder;
  EncoderIdentity identity;
};

InputRecipe recipe_in(const std::string& text) {
  auto recipe = parse_json(text, fmt::format("the model's {}", input_key), [](const Json& json) {
    return InputRecipe{json.at("kind"), json.at("shape"), json.value("columns", Names()),
                       EncoderOptions{json.value("encoder", ""), json.value("precision", "")},
                       EncoderIdentity{.name = json.value("encoder", ""),
                                       .digest = json.value("digest", ""),
                                       .fingerprint = json.value("fingerprint", "")}};
  });
  const Shape& shape = recipe.shape;
  const auto is_side = [](std::int64_t length) {
    return length >= 1 && length <= std::numeric_limits<int>::max();
  };
  const bool is_sound =
      recipe.kind == "pixels"
          ? shape.size() == 3 && (shape[0] == 1 || shape[0] == 3) && std::ranges::all_of(shape, is_side)
          : shape.size() == 1 &&
                std::ranges::count(Names{"columns", "features", "embedding"}, recipe.kind) > 0;
  if (!is_sound)
    throw Error("the model's {} describes inputs that this release cannot make: {}", input_key, text);
  return recipe;
}

void require_pictures(const Dataset& dataset, const InputRecipe& recipe) {
  if (std::ranges::none_of(dataset.items, has_picture))
    throw Error("the model was trained on the {} of images, and {} has none", recipe.kind,
                dataset.source.string());
}

TrainingInputs embed_as_before(Dataset& dataset, const InputRecipe& recipe, const DataOptions& options,
                               const Progress& progress) {
  EncoderOptions encoder = recipe.encoder;
  encoder.machines = options.machines;
  if (options.encoder != default_encoder) encoder.encoder = options.encoder;
  Embedder embedder = open_embedder(encoder, progress);
  if (!is_same_model(recipe.identity, embedder.encoder(), embedder.identity()))
    throw Error(
        "{} is not the encoder that the model was trained on, which was {} at the time; point --encoder at "
        "that one",
        encoder.encoder, recipe.encoder.encoder);
  return embedding_inputs(dataset, embedder);
}

TrainingInputs follow(const InputRecipe& recipe, Dataset& dataset, const DataOptions& options,
                      const Progress& progress) {
  if (recipe.kind == "columns") {
    select_features(dataset, recipe.columns);
    return column_inputs(dataset);
  }
  if (recipe.kind != "pixels" && !options.features.empty()) return feature_inputs(dataset, options);
  if (recipe.kind == "features")
    throw UsageError("the model was trained on --features; give the same kind of vectors with it");
  require_pictures(dataset, recipe);
  return recipe.kind == "pixels" ? pixel_inputs(dataset, recipe.shape, progress)
                                 : embed_as_before(dataset, recipe, options, progress);
}

}  // namespace

void TrainOptions::check() const {
  MlpOptions::check();
  if (side < 0 || side > largest_side)
    throw UsageError("--side is {}, but must be from 0 to {}", side, largest_side);
  if (side > 0 && train_on == "embedding")
    throw UsageError("--side is for training on pixels, not on embeddings");
}

bool trains_on_embedding(const Dataset& dataset, const DataOptions& data_options,
                         const TrainOptions& options) {
  if (dataset.features || !data_options.features.empty()) return false;
  if (options.train_on != "auto") return options.train_on == "embedding";
  return options.side == 0 && common_stack(dataset.items) == nullptr;
}

TrainingInputs read_training_inputs(Dataset& dataset, const DataOptions& data_options,
                                    const TrainOptions& options, const Progress& progress) {
  options.check();
  if (dataset.features || !data_options.features.empty()) {
    if (options.train_on != "auto" || options.side > 0)
      throw UsageError("--train-on and --side are for images, not for --features or --feature-columns");
    return dataset.features ? column_inputs(dataset) : feature_inputs(dataset, data_options);
  }
  if (!trains_on_embedding(dataset, data_options, options))
    return pixel_inputs(dataset, pixel_shape_for(dataset.items, options.side), progress);
  Embedder embedder = open_embedder(data_options, progress);
  return embedding_inputs(dataset, embedder);
}

std::optional<TrainingInputs> remake_training_inputs(Dataset& dataset, const DataOptions& data_options,
                                                     const std::map<std::string, std::string>& metadata,
                                                     const Progress& progress) {
  const auto found = metadata.find(input_key);
  if (found == metadata.end()) return std::nullopt;
  const InputRecipe recipe = recipe_in(found->second);
  TrainingInputs inputs = follow(recipe, dataset, data_options, progress);
  if (!dataset.items.empty() && inputs.shape != recipe.shape)
    throw Error("the model was trained on rows of {} values, and these have {}", recipe.shape[0],
                inputs.shape[0]);
  return inputs;
}

std::vector<std::string> trained_columns(const std::map<std::string, std::string>& metadata) {
  const auto found = metadata.find(input_key);
  return found == metadata.end() ? Names() : recipe_in(found->second).columns;
}

}  // namespace fieldmark
