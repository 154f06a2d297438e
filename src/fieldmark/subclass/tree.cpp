#include "fieldmark/subclass/tree.hpp"

#include <algorithm>

#include "fieldmark/subclass/neighbours.hpp"
#include "fieldmark/subclass/projection.hpp"
#include "fieldmark/subclass/rows.hpp"
#include "fieldmark/subclass/split.hpp"

namespace fieldmark {
namespace {

constexpr int component_count = 30;

// A test sees at most so many individuals, which bounds its time. The others follow their neighbours.
constexpr int largest_sample = 2000;

// A split of a group's sample, and the space in which it was found.
struct Candidate {
  Split split;
  Projection projection;
};

Candidate try_view(TreeSearch& search, const Damping& view, const Rows& sample) {
  const Projection projection(*search.vectors, sample, view, component_count);
  const Matrix scores = projection.scores(*search.vectors, sample);
  return {scores.size() > 0 ? best_split(scores, search.random) : Split{}, projection};
}

bool is_accepted(const Split& split, double tests) {
  return is_clean(split) && split.p_value * tests < false_alarm_rate;
}

Candidate best_candidate(TreeSearch& search, const Rows& sample, double tests) {
  std::vector<Candidate> candidates;
  for (const Damping& view : search.views) candidates.push_back(try_view(search, view, sample));
  return std::ranges::min(candidates, {}, [&](const Candidate& candidate) {
    const Split& split = candidate.split;
    return std::tuple(!is_accepted(split, tests), !is_suggestive(split), split.contact);
  });
}

struct Placement {
  Sides sides;
  std::vector<float> agreements;  // The share of each row's neighbours that are on its side.
};

// `sampled` has the positions in `scores` of the rows that `sample_sides` describes.
Placement place(const Matrix& scores, const Rows& sampled, const Sides& sample_sides) {
  Placement placed{.sides = Sides(scores.rows(), -1)};
  for (std::size_t index = 0; index < sampled.size(); ++index)
    placed.sides[sampled[index]] = sample_sides[index];
  const Neighbours neighbours(scores, neighbour_count(std::ssize(sampled)), sampled);
  for (int row = 0; row < scores.rows(); ++row) {
    const auto votes =
        std::ranges::count(neighbours.of(row), 1, [&](Neighbour near) { return placed.sides[near.row]; });
    const float share = static_cast<float>(votes) / static_cast<float>(neighbours.count());
    if (placed.sides[row] < 0) placed.sides[row] = share > 0.5F ? 1 : 0;
    placed.agreements.push_back(placed.sides[row] == 1 ? share : 1 - share);
  }
  return placed;
}

void add_children(Tree& tree, int parent, const Sides& sides) {
  std::vector<Rows> parts = rows_by_group(sides, 2);
  if (parts[1].size() > parts[0].size()) std::swap(parts[0], parts[1]);
  for (const Rows& part : parts) {
    tree.groups[parent].children.push_back(static_cast<int>(tree.groups.size()));
    tree.groups.push_back({.rows = take(tree.groups[parent].rows, part), .parent = parent});
  }
}

void lower_confidences(Tree& tree, const Rows& rows, const std::vector<float>& agreements) {
  for (std::size_t index = 0; index < rows.size(); ++index) {
    float& confidence =
        tree.confidences[std::ranges::lower_bound(tree.rows, rows[index]) - tree.rows.begin()];
    confidence = std::min(confidence, agreements[index]);
  }
}

void try_to_split(Tree& tree, int index, TreeSearch& search) {
  Group& group = tree.groups[index];
  // A group gets its share, by size, of its class's false-alarm rate (Meinshausen's hierarchical test).
  const double tests = static_cast<double>(search.views.size() * search.class_count * tree.rows.size()) /
                       static_cast<double>(group.rows.size());
  const Rows sampled = sample_of(all_rows(group.rows.size()), largest_sample, search.random);
  const Candidate best = best_candidate(search, take(group.rows, sampled), tests);
  const double inherited = group.parent < 0 ? 0 : tree.groups[group.parent].p_value;
  group.p_value = std::clamp(best.split.p_value * tests, inherited, 1.0);
  group.strength = std::max(1 - best.split.contact, 0.0);
  group.accepted = is_accepted(best.split, tests);
  if (!group.accepted && !is_suggestive(best.split)) return;
  const Placement placed =
      place(best.projection.scores(*search.vectors, group.rows), sampled, best.split.sides);
  if (group.accepted) lower_confidences(tree, group.rows, placed.agreements);
  add_children(tree, index, placed.sides);
}

}  // namespace

Tree grow_tree(const Rows& rows, TreeSearch search) {
  Tree tree{.groups = {{.rows = rows}}, .rows = rows, .confidences = std::vector<float>(rows.size(), 1)};
  for (int index = 0; index < std::ssize(tree.groups); ++index) {
    const Group& group = tree.groups[index];
    const bool is_open = group.parent < 0 || tree.groups[group.parent].accepted;
    if (is_open && group.rows.size() >= fewest_to_test) try_to_split(tree, index, search);
  }
  return tree;
}

int smallest_visible(int individuals) {
  const int sampled = std::min(individuals, largest_sample);
  return static_cast<int>((std::int64_t{smallest_side(sampled)} * individuals + sampled - 1) / sampled);
}

}  // namespace fieldmark
