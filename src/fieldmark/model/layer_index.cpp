#include "fieldmark/model/layer_index.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "fieldmark/model/word_lists.hpp"
#include "fieldmark/runtime/tensor_layout.hpp"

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

ModelLayer layer_of(const Value& value, const InputForm& input) {
  // An input of two axes may as well be a series as an image, so its tokens are no patches.
  const bool is_image = input.shape.size() == 3;
  const TensorLayout layout = layout_of(value, is_image ? input.height : 0, is_image ? input.width : 0);
  const ov::Shape& shape = value.get_shape();
  if (shape.empty()) return {.name = value.get_any_name(), .tensor = value.get_any_name(), .shape = {1}};
  const int batch_axes = shape[0] == 1 && layout.channel_axis > 0 ? 1 : 0;
  return {.name = value.get_any_name(),
          .tensor = value.get_any_name(),
          .shape = {shape.begin() + batch_axes, shape.end()},
          .channel_axis = layout.channel_axis - batch_axes,
          .grid_height = layout.grid_height,
          .grid_width = layout.grid_width};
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
  const auto finer = std::ranges::find_if(maps.rbegin(), maps.rend(), is_finer);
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
