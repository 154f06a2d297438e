#include "fieldmark/study/subclasses/columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fieldmark/study/subclasses/class_maps.hpp"

namespace fieldmark {
namespace {

/// Counted from 1 for people; none is "".
std::string number_text(int index) { return index < 0 ? "" : std::to_string(index + 1); }

}  // namespace

Columns subclass_columns(const Inputs& inputs, const Clustering& clustering, const Subclasses& offered) {
  const std::size_t count = clustering.labels.size();
  Columns columns;
  const auto column = [&](const char* name) {
    return std::span(columns[name] = std::vector<std::string>(count));
  };
  const auto subclass = column("subclass");
  const auto confidence = column("subclass_confidence");
  const auto role = column("role");
  const auto factor = column("factor");
  const auto unsure_group = column("unsure_group");
  const auto tree_node = column("tree_node");
  const auto memberships = column("memberships");
  const auto model_class = column("model_class");
  const std::vector<int> nodes = finest_nodes(clustering.found);
  for (std::size_t row = 0; row < count; ++row) {
    if (inputs.model) model_class[row] = inputs.model->class_names()[inputs.model->predicted()[row]];
    if (clustering.labels[row] < 0) continue;
    const Membership& member = clustering.found.rows[row];
    role[row] = name_of(member.role);
    factor[row] = number_text(member.factor_level);
    tree_node[row] = std::to_string(nodes[row]);
    // An image that was grouped under another class's prediction is in no subclass of its own label.
    if (clustering.labels[row] != inputs.classes.labels[row]) continue;
    if (!clustering.memberships.empty())
      memberships[row] = fmt::format("{:.3f}", fmt::join(clustering.memberships[row], " "));
    if (member.subclass < 0) {
      unsure_group[row] = number_text(offered.rows[row].subclass);
    } else {
      subclass[row] = number_text(member.subclass);
      confidence[row] = fmt::format("{:.3f}", member.confidence);
    }
  }
  // An empty cell takes as much memory as a full one. images.csv has every column all the same.
  std::erase_if(columns, [](const auto& entry) {
    return entry.first != "role" && std::ranges::all_of(entry.second, &std::string::empty);
  });
  return columns;
}

}  // namespace fieldmark
