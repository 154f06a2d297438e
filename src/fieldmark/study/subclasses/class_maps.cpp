#include "fieldmark/study/subclasses/class_maps.hpp"

#include <algorithm>
#include <cmath>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/subclass/layout.hpp"
#include "fieldmark/subclass/rows.hpp"

namespace fieldmark {
namespace {

constexpr std::size_t most_points = 8000;
constexpr std::size_t most_per_class = 200;
constexpr std::size_t fewest_per_class = 40;
constexpr std::size_t fewest_per_group = 5;

/// Each group has a few rows in it, so that a rare one shows.
Rows map_sample(const ClassSubclasses& of_class, const Inputs& inputs, std::size_t size) {
  Rows rows;
  for (const Group& group : of_class.tree) {
    if (group.children.empty())
      rows.insert(rows.end(), group.rows.begin(),
                  group.rows.begin() + std::min(fewest_per_group, group.rows.size()));
  }
  const Rows others = inputs.in_hash_order(of_class.tree.front().rows);
  rows.insert(rows.end(), others.begin(), others.end());
  rows = one_row_each(rows, inputs.individuals);
  rows.resize(std::min(rows.size(), size));
  return rows;
}

double rounded(double place) { return std::round(1000 * place) / 1000; }

}  // namespace

std::vector<int> finest_nodes(const Subclasses& found) {
  std::vector<int> nodes(found.rows.size(), -1);
  for (const ClassSubclasses& of_class : found.classes) {
    for (int node = 0; node < std::ssize(of_class.tree); ++node) {
      for (const int row : of_class.tree[node].rows) nodes[row] = node;
    }
  }
  return nodes;
}

void add_class_maps(Json& classes, const Inputs& inputs, const Subclasses& found) {
  const std::vector<int> nodes = finest_nodes(found);
  const std::size_t size = std::clamp(most_points / found.classes.size(), fewest_per_class, most_per_class);
  parallel_for(found.classes.size(), [&](int label) {
    const ClassSubclasses& of_class = found.classes[label];
    if (of_class.verdict == Verdict::too_few || of_class.rank * size > most_points) return;
    const Rows rows = map_sample(of_class, inputs, size);
    const Matrix places = lay_out(inputs.subclass_view().vectors, rows);
    Json& map = classes[label]["map"];
    for (int index = 0; index < std::ssize(rows); ++index) {
      map.push_back({{"hash", inputs.dataset.items[rows[index]].hash},
                     {"x", rounded(places(index, 0))},
                     {"y", rounded(places(index, 1))},
                     {"node", nodes[rows[index]]}});
    }
  });
}

}  // namespace fieldmark
