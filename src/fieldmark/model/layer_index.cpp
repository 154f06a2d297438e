#include "fieldmark/model/layer_index.hpp"

#include <algorithm>
#include <cmath>

#include "fieldmark/model/word_lists.hpp"

namespace fieldmark {
namespace {

using Value = ov::Output<ov::Node>;

bool has_type(const Value& value, std::initializer_list<std::string_view> types) {
  return std::ranges::count(types, value.get_node()->get_type_name()) > 0;
}

bool is_product(const Value& value) { return has_type(value, {"MatMul", "Convolution", "GroupConvolution"}); }

std::vector<Value> varying_inputs(const Value& value) {
  std::vector<Value> inputs = value.get_node()->input_values();
  std::erase_if(inputs, is_constant);
  return inputs;
}

/// Tokens are the patches of the image, row by row, after a few that belong to no patch.
void find_patches(ModelLayer& layer, const InputForm& input) {
  constexpr int most_other_tokens = 8;
  const std::int64_t tokens = layer.shape[0];
  int patch = 1;
  while (std::int64_t{input.height / patch} * (input.width / patch) > tokens) ++patch;
  const int patches = (input.height / patch) * (input.width / patch);
  if (patches < 2 || tokens - patches > most_other_tokens) return;
  layer.grid_height = input.height / patch;
  layer.grid_width = input.width / patch;
}

/// Of three axes, the two whose proportions are nearest to the image's are its rows and columns.
void find_pixels(ModelLayer& layer, const InputForm& input) {
  const auto misfit = [&](int axis) {
    return std::abs(std::log(static_cast<double>(layer.shape[axis]) * input.width /
                             (static_cast<double>(layer.shape[axis + 1]) * input.height)));
  };
  const int rows_axis = misfit(0) < misfit(1) ? 0 : 1;
  layer.channel_axis = rows_axis == 0 ? 2 : 0;
  if (layer.shape[rows_axis] * layer.shape[rows_axis + 1] == 1) return;
  layer.grid_height = static_cast<int>(layer.shape[rows_axis]);
  layer.grid_width = static_cast<int>(layer.shape[rows_axis + 1]);
}

ModelLayer layer_of(const Value& value, const InputForm& input) {
  ModelLayer layer{.name = value.get_any_name(), .tensor = value.get_any_name()};
  layer.shape.assign(value.get_shape().begin(), value.get_shape().end());
  if (const auto batch = std::ranges::find(layer.shape, 1); batch != layer.shape.end())
    layer.shape.erase(batch);
  if (layer.shape.empty()) layer.shape = {1};
  if (!input.is_picture() || layer.shape.size() == 1) return layer;
  layer.channel_axis = static_cast<int>(layer.shape.size()) - 1;
  if (layer.shape.size() == 2) find_patches(layer, input);
  if (layer.shape.size() == 3) find_pixels(layer, input);
  return layer;
}

/// A model that ends in no linear layer gives features, which are their own last hidden layer.
Value last_hidden_value(const Value& logits) {
  Value value = logits;
  while (has_type(value, {"Add", "Multiply", "Reshape", "Squeeze"}) && varying_inputs(value).size() == 1)
    value = varying_inputs(value).front();
  if (!is_product(value)) return logits;
  value = varying_inputs(value).front();
  // Before it is flattened, a layer has its module's name and its channels.
  while (has_type(value, {"Reshape"}) && !has_type(varying_inputs(value).front(), {"Parameter"}))
    value = varying_inputs(value).front();
  return value;
}

int nesting(const std::string& module) { return static_cast<int>(std::ranges::count(module, '.')); }

}  // namespace

LayerIndex::LayerIndex(const ov::Model& graph, const InputForm& input,
                       const std::vector<ModuleOutput>& modules) {
  std::map<Value, int> places;
  int products = 0;
  for (const auto& node : graph.get_ordered_ops()) {
    if (ov::is_type<ov::op::v0::Result>(node)) continue;
    for (const Value& value : node->outputs()) {
      if (is_constant(value)) continue;
      const int place = places[value] = static_cast<int>(entries_.size());
      for (const Value& source : varying_inputs(value)) {
        for (int passed = places.at(source) + 1; passed < place; ++passed) entries_[passed].is_waist = false;
      }
      products += is_product(value) ? 1 : 0;
      entries_.push_back({.layer = layer_of(value, input), .is_waist = true, .depth = 1.0 * products});
      for (const std::string& name : value.get_names()) tensors_[name] = place;
    }
  }
  for (Entry& entry : entries_) entry.depth /= std::max(1, products);
  last_hidden_ = places.at(last_hidden_value(graph.get_results().front()->input_value(0)));
  add_modules(modules);
}

void LayerIndex::add_modules(const std::vector<ModuleOutput>& modules) {
  for (const auto& [module, tensor] : modules) {
    if (tensors_.contains(tensor)) modules_[module] = tensors_.at(tensor);
  }
  // A parent sorts before its children, so a value is called after the outermost module that ends in it.
  for (const auto& [module, place] : modules_) {
    if (!std::exchange(entries_[place].is_module, true)) entries_[place].layer.name = module;
  }
}

ModelLayer LayerIndex::named(const std::string& name) const {
  std::vector<std::string> matches;
  for (const auto& [module, place] : modules_) {
    if (module.ends_with("." + name)) matches.push_back(module);
  }
  if (modules_.contains(name)) matches = {name};
  if (matches.size() == 1 || tensors_.contains(name)) {
    ModelLayer layer = entries_[matches.size() == 1 ? modules_.at(matches[0]) : tensors_.at(name)].layer;
    layer.name = matches.size() == 1 ? matches[0] : name;
    return layer;
  }
  constexpr std::size_t listed = 60;
  if (!matches.empty()) throw UsageError("--layer {} could be any of {}", name, first_few(matches, listed));
  throw UsageError("the model has no layer called {}. Its layers include {}", name,
                   first_few(suggestions(name), listed));
}

/// The outer modules, and the children of those that `name` begins with.
std::vector<std::string> LayerIndex::suggestions(const std::string& name) const {
  std::vector<std::string> names;
  for (const auto& [module, place] : modules_) {
    const std::size_t dot = module.rfind('.');
    const bool is_near = dot == std::string::npos || name.starts_with(module.substr(0, dot + 1));
    if (is_near || (nesting(module) == 1 && entries_[place].is_waist)) names.push_back(module);
  }
  std::ranges::stable_sort(names, {}, [&](const std::string& module) { return modules_.at(module); });
  if (!names.empty()) return names;
  for (const Entry& entry : entries_) {
    if (entry.is_waist) names.push_back(entry.layer.name);
  }
  return names;
}

ModelLayer LayerIndex::late() const {
  std::vector<Entry> maps;
  for (const Entry& entry : entries_) {
    if (entry.is_waist && entry.layer.grid_width > 0 && entry.depth > 0) maps.push_back(entry);
  }
  if (std::ranges::any_of(maps, &Entry::is_module)) std::erase_if(maps, std::not_fn(&Entry::is_module));
  if (maps.empty()) return last_hidden();

  // The end of the last stage but one keeps more of the image's layout than the last, for the same meaning.
  const auto is_finer = [&](const Entry& entry) {
    return entry.layer.grid_width > maps.back().layer.grid_width;
  };
  const auto finer = std::find_if(maps.rbegin(), maps.rend(), is_finer);
  if (finer != maps.rend() && finer->depth >= 0.5) {
    const auto inwardness = [&](const Entry& entry) {
      return std::pair(finer->depth - entry.depth, nesting(entry.layer.name));
    };
    return std::ranges::min_element(finer, maps.rend(), {}, inwardness)->layer;
  }
  // With one grid throughout, as in a transformer, nothing but the class token matters at the very end.
  constexpr double wanted_depth = 0.75;
  const auto distance = [](const Entry& entry) { return std::abs(entry.depth - wanted_depth); };
  return std::ranges::min_element(maps.rbegin(), maps.rend(), {}, distance)->layer;
}

}  // namespace fieldmark
