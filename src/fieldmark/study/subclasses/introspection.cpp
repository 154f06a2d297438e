#include "fieldmark/study/subclasses/introspection.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "fieldmark/store/format.hpp"
#include "fieldmark/subclass/rows.hpp"
#include "fieldmark/subclass/treatment.hpp"

namespace fieldmark {
namespace {

constexpr double significance = 0.05;

// Below this cosine, less than half of one group's mean explanation lies along the other's.
constexpr double least_likeness = 0.707;

constexpr std::size_t maps_per_group = 100;
constexpr std::size_t most_image_maps = 1200;
constexpr std::size_t columns_shown = 6;

Json& group_entries(Json& entry) { return entry[entry["groups"].empty() ? "best_split" : "groups"]; }

/// A row for each individual of each group.
std::vector<Rows> group_rows(const ClassSubclasses& of_class, const Inputs& inputs) {
  std::vector<Rows> groups;
  groups.reserve(of_class.subclasses.size());
  for (const Subclass& subclass : of_class.subclasses)
    groups.push_back(one_row_each(of_class.tree[subclass.group].rows, inputs.individuals));
  return groups;
}

GroupScore score_of(const Rows& rows, const Inputs& inputs) {
  const ModelSession& model = *inputs.model;
  Rows judged = rows;
  std::erase_if(judged, [&](int row) {
    return model.labels()[row] < 0 || !std::ranges::binary_search(model.held_out(), row);
  });
  judged = one_row_each(judged, inputs.individuals);
  const auto is_right = [&](int row) { return model.predicted()[row] == model.labels()[row]; };
  return {static_cast<int>(std::ranges::count_if(judged, is_right)), static_cast<int>(judged.size())};
}

void add_treatment(Json& entry, const ClassSubclasses& of_class, const Inputs& inputs, double tests) {
  std::vector<GroupScore> scores;
  for (const Subclass& subclass : of_class.subclasses) {
    Json& group = group_entries(entry)[scores.size()];
    const auto [right, judged] = scores.emplace_back(score_of(of_class.tree[subclass.group].rows, inputs));
    group["model_accuracy"] = judged > 0 ? figure(static_cast<double>(right) / judged) : Json();
    group["model_images"] = judged;
  }
  Json& treatment = entry["treatment"];
  treatment = {{"explained_differently", nullptr},
               {"accuracy_differs", chance_of_uneven_accuracy(scores) * tests < significance}};
  if (inputs.subclass_view().name != "explanations") return;
  const double likeness = explanation_likeness(inputs.subclass_view().vectors, group_rows(of_class, inputs));
  treatment["explained_differently"] = likeness < least_likeness;
  treatment["likeness"] = figure(likeness);
}

std::string heat_map_text(const RowVector& values) {
  const float peak = std::max(values.cwiseAbs().maxCoeff(), 1e-30F);
  std::string bytes(values.size(), 0);
  std::ranges::transform(values, bytes.begin(),
                         [&](float value) { return static_cast<char>(std::lround(127 * value / peak)); });
  return to_base64(bytes);
}

Json strongest_columns(const RowVector& relevance, const std::vector<std::string>& names) {
  Rows order = all_rows(names.size());
  std::ranges::stable_sort(order, std::greater(), [&](int column) { return std::abs(relevance[column]); });
  order.resize(std::min(order.size(), columns_shown));
  Json json = Json::array();
  for (const int column : order)
    json.push_back({{"name", names[column]}, {"relevance", figure(relevance[column])}});
  return json;
}

void add_mean_maps(Json& entry, const ClassSubclasses& of_class, const Inputs& inputs,
                   std::span<const int> targets) {
  std::size_t index = 0;
  for (const Rows& rows : group_rows(of_class, inputs)) {
    Json& group = group_entries(entry)[index++];
    Rows sample = inputs.in_hash_order(rows);
    sample.resize(std::min(sample.size(), maps_per_group));
    const CoarseMaps maps = inputs.model->heat_maps(sample, targets);
    if (maps.values.size() == 0) return;
    const RowVector mean = maps.values.colwise().mean();
    if (maps.columns.empty()) {
      group["heat_map"] = heat_map_text(mean);
    } else {
      group["columns"] = strongest_columns(mean, maps.columns);
    }
  }
}

/// The images that the report shows, with the first few of every list before the later ones of any.
Rows shown_rows(Json& classes, const Inputs& inputs) {
  std::vector<std::pair<int, std::string>> mentions;
  const auto mention = [&](const Json& hashes) {
    for (int place = 0; place < std::ssize(hashes); ++place) mentions.emplace_back(place, hashes[place]);
  };
  for (Json& entry : classes) {
    mention(entry["examples"]);
    for (const Json& group : group_entries(entry)) {
      for (const char* list : {"typical", "borderline", "outlying", "random"}) mention(group[list]);
    }
  }
  std::ranges::stable_sort(mentions, {}, &std::pair<int, std::string>::first);
  std::unordered_map<std::string_view, int> unmapped;
  for (const int row : all_rows(inputs.dataset.items.size()))
    unmapped.emplace(inputs.dataset.items[row].hash, row);
  Rows rows;
  for (const auto& [place, hash] : mentions) {
    if (rows.size() == most_image_maps) break;
    if (const auto entry = unmapped.extract(hash)) rows.push_back(entry.mapped());
  }
  return rows;
}

void add_image_maps(Json& result, const Inputs& inputs, std::span<const int> targets) {
  const Rows rows = shown_rows(result["classes"], inputs);
  if (rows.empty()) return;
  const CoarseMaps maps = inputs.model->heat_maps(rows, targets);
  if (maps.values.size() == 0 || !maps.columns.empty()) return;
  Json images = Json::object();
  for (int index = 0; index < std::ssize(rows); ++index)
    images[inputs.dataset.items[rows[index]].hash] = heat_map_text(maps.values.row(index));
  result["heat_maps"] = {{"width", maps.width}, {"height", maps.height}, {"images", std::move(images)}};
}

}  // namespace

void add_introspection(Json& result, const Inputs& inputs, const ModelSummary& model,
                       const Subclasses& offered, std::span<const int> targets) {
  result["model"] = {{"name", model.name},
                     {"accuracy", model.images > 0 ? figure(model.accuracy) : Json()},
                     {"images", model.images},
                     {"held_out", model.is_held_out},
                     {"explainer", model.explainer},
                     {"layer", model.layer},
                     {"completeness_error", figure(model.completeness_error)}};
  const bool is_explained = inputs.subclass_view().name == "explanations";
  const auto has_groups = [](const ClassSubclasses& of_class) { return !of_class.subclasses.empty(); };
  const auto tests = static_cast<double>(std::ranges::count_if(offered.classes, has_groups));
  for (std::size_t label = 0; label < offered.classes.size(); ++label) {
    if (!has_groups(offered.classes[label])) continue;
    add_treatment(result["classes"][label], offered.classes[label], inputs, tests);
    if (is_explained) add_mean_maps(result["classes"][label], offered.classes[label], inputs, targets);
  }
  if (is_explained) add_image_maps(result, inputs, targets);
}

}  // namespace fieldmark
