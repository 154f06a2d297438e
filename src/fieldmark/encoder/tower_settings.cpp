#include "fieldmark/encoder/tower_settings.hpp"

namespace fieldmark {
namespace {

MlpActivation activation_named(const std::string& name, const std::string& file) {
  if (name == "gelu") return MlpActivation::gelu;
  if (name == "quick_gelu") return MlpActivation::quick_gelu;
  if (name == "gelu_pytorch_tanh" || name == "gelu_new") return MlpActivation::gelu_tanh;
  throw Error("{}: the activation {} is not supported; gelu, quick_gelu and gelu_pytorch_tanh are", file,
              name);
}

}  // namespace

TowerSettings TowerSettings::part(const char* key) const {
  const Json found = settings.value(key, Json());
  return {found.is_null() ? Json::object() : found, file};
}

int TowerSettings::size(const char* key, int usual) const {
  constexpr std::int64_t limit = 1 << 20;
  const Json given = settings.value(key, Json(usual));
  const Json& value = given.is_array() && given.size() == 2 && given[0] == given[1] ? given[0] : given;
  if (!value.is_number_integer() || value < 1 || value > limit)
    throw Error("{}: {} is {}, but must be one number from 1 to {}", file, key, to_text(given), limit);
  return value;
}

void TowerSettings::require(const char* key, const Json& supported) const {
  if (const Json value = settings.value(key, supported); value != supported)
    throw Error("{}: {} is {}, but only {} is supported", file, key, to_text(value), to_text(supported));
}

TransformerConfig TowerSettings::transformer(const TransformerConfig& usual) const {
  TransformerConfig config = usual;
  config.width = size("hidden_size", usual.width);
  config.hidden_width = size("intermediate_size", usual.hidden_width);
  config.layers = size("num_hidden_layers", usual.layers);
  config.heads = size("num_attention_heads", usual.heads);
  config.epsilon = settings.value("layer_norm_eps", usual.epsilon);
  if (settings.contains("hidden_act")) config.activation = activation_named(settings["hidden_act"], file);
  if (config.width % config.heads != 0)
    throw Error("{}: hidden_size is not a multiple of num_attention_heads", file);
  return config;
}

}  // namespace fieldmark
