#include "fieldmark/subclass/summary.hpp"

#include <algorithm>

#include "fieldmark/subclass/rows.hpp"
#include "fieldmark/subclass/split.hpp"

namespace fieldmark {
namespace {

constexpr float borderline_confidence = 0.75F;

Verdict verdict_of(const Group& whole) {
  if (whole.rows.size() < fewest_to_test) return Verdict::too_few;
  if (whole.accepted) return Verdict::splits;
  return whole.children.empty() ? Verdict::no_evidence : Verdict::unsure;
}

std::vector<float> distances_to_mean(const MatrixView& vectors, const Rows& rows) {
  const RowVector mean = mean_of(vectors, rows);
  std::vector<float> distances;
  for (const int row : rows) distances.push_back((vectors.row(row) - mean).norm());
  return distances;
}

// Tukey's fence for values that are "far out".
float outer_fence(std::vector<float> values) {
  std::ranges::sort(values);
  const float upper = values[3 * values.size() / 4];
  return upper + 3 * (upper - values[values.size() / 4]);
}

void describe_members(const MatrixView& vectors, const Tree& tree, const Group& group,
                      std::span<Membership> memberships) {
  const std::vector<float> distances = distances_to_mean(vectors, group.rows);
  const float fence = outer_fence(distances);
  for (std::size_t index = 0; index < group.rows.size(); ++index) {
    Membership& member = memberships[group.rows[index]];
    member = {.subclass = group.subclass,
              .confidence = tree.confidences[position_of(tree, group.rows[index])]};
    if (member.confidence < borderline_confidence) member.role = Role::borderline;
    if (distances[index] > fence) member.role = Role::outlying;
  }
}

// An individual's other rows come last, so that the first few rows show different individuals.
Rows typical_first(const MatrixView& vectors, const Tree& tree, const Rows& members,
                   const std::vector<Rows>& individuals) {
  Rows rows = take(members, ascending_order(distances_to_mean(vectors, members)));
  for (std::size_t index = 0; index < members.size(); ++index) {
    const Rows& all = individuals[position_of(tree, rows[index])];
    rows.insert(rows.end(), all.begin() + 1, all.end());
  }
  return rows;
}

}  // namespace

ClassSubclasses summarise(const MatrixView& vectors, const Tree& tree, const std::vector<Rows>& individuals,
                          std::span<Membership> memberships) {
  if (tree.rows.empty()) return {};
  const Group& whole = tree.groups.front();
  ClassSubclasses result{.verdict = verdict_of(whole),
                         .individuals = static_cast<int>(tree.rows.size()),
                         .strength = whole.strength,
                         .p_value = whole.p_value,
                         .tree = tree.groups};
  if (result.verdict != Verdict::too_few) result.smallest_visible = smallest_visible(result.individuals);
  for (const int index : default_level(tree)) {
    if (whole.accepted) {
      result.tree[index].subclass = static_cast<int>(result.subclasses.size());
      result.subclasses.push_back({.group = index});
    }
    describe_members(vectors, tree, result.tree[index], memberships);
  }
  for (const Rows& rows : individuals) {
    for (const int row : rows) memberships[row] = memberships[rows.front()];
  }
  for (Group& group : result.tree) {
    group.individuals = static_cast<int>(group.rows.size());
    group.rows = typical_first(vectors, tree, group.rows, individuals);
  }
  return result;
}

void rank_classes(std::vector<ClassSubclasses>& classes) {
  Rows order = all_rows(classes.size());
  std::ranges::stable_sort(order, {}, [&](int label) { return standing(classes[label]); });
  for (int place = 0; place < std::ssize(order); ++place) classes[order[place]].rank = place + 1;
}

Tree flat_tree(const Rows& rows, std::vector<Rows> parts, bool accepted, double strength) {
  Tree tree{.groups = {{.rows = rows, .strength = strength}},
            .rows = rows,
            .confidences = std::vector<float>(rows.size(), 1)};
  if (parts.size() < 2 || rows.size() < fewest_to_test) return tree;
  tree.groups.front().accepted = accepted;
  for (Rows& part : parts) {
    tree.groups.front().children.push_back(static_cast<int>(tree.groups.size()));
    tree.groups.push_back({.rows = std::move(part), .parent = 0});
  }
  return tree;
}

}  // namespace fieldmark
