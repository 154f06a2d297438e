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

struct Search {
  const MatrixView* vectors;
  std::span<const Outlook> views;
  int class_count;
  Random random;
};

// A split of a group's sample, and the space in which it was found.
struct Candidate {
  Bisection split;
  Projection projection;
  double p_value = 1;  // Adjusted.
  bool is_accepted = false;
  bool is_offered = false;
};

// A group gets its share, by size, of its class's false-alarm rate (Meinshausen's hierarchical test).
Candidate try_view(Search& search, const Outlook& view, const Rows& sample, double share_of_class) {
  Candidate candidate{.projection = {*search.vectors, sample, view.lens, component_count}};
  const Matrix scores = candidate.projection.scores(*search.vectors, sample);
  const double tests = static_cast<double>(search.views.size()) / share_of_class;
  if (scores.size() > 0) candidate.split = best_split(scores, tests * search.class_count, search.random);
  candidate.p_value =
      std::clamp(candidate.split.p_value * tests * search.class_count, candidate.split.chance_of_valley, 1.0);
  candidate.is_accepted =
      candidate.p_value < false_alarm_rate && is_clean(candidate.split, share_of_class, view.follows_factor);
  candidate.is_offered = is_suggestive(candidate.split, tests);
  return candidate;
}

Candidate best_candidate(Search& search, const Rows& sample, double share_of_class) {
  std::vector<Candidate> candidates;
  for (const Outlook& view : search.views) {
    candidates.push_back(try_view(search, view, sample, share_of_class));
    if (view.follows_factor && candidates.back().is_accepted) return candidates.back();
  }
  return std::ranges::max(candidates, {}, [](const Candidate& candidate) {
    return std::tuple(candidate.is_accepted, candidate.is_offered, -candidate.split.contact);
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
    float& confidence = tree.confidences[position_of(tree, rows[index])];
    confidence = std::min(confidence, agreements[index]);
  }
}

bool is_reached(const Tree& tree, const Group& group) {
  return group.parent < 0 || tree.groups[group.parent].accepted;
}

void try_to_split(Tree& tree, int index, Search& search) {
  Group& group = tree.groups[index];
  const double share = static_cast<double>(group.rows.size()) / static_cast<double>(tree.rows.size());
  const Rows sampled = sample_of(all_rows(group.rows.size()), largest_sample, search.random);
  const Candidate best = best_candidate(search, take(group.rows, sampled), share);
  group.p_value = std::max(best.p_value, group.parent < 0 ? 0 : tree.groups[group.parent].p_value);
  group.strength = std::max(1 - best.split.contact, 0.0);
  group.accepted = best.is_accepted;
  if (!best.is_offered) return;
  const Placement placed =
      place(best.projection.scores(*search.vectors, group.rows), sampled, best.split.sides);
  if (group.accepted) lower_confidences(tree, group.rows, placed.agreements);
  add_children(tree, index, placed.sides);
}

}  // namespace

Tree grow_tree(const MatrixView& vectors, const Rows& rows, std::span<const Outlook> views, int class_count,
               Random random) {
  Search search{&vectors, views, class_count, random};
  Tree tree{.groups = {{.rows = rows}}, .rows = rows, .confidences = std::vector<float>(rows.size(), 1)};
  for (int index = 0; index < std::ssize(tree.groups); ++index) {
    const Group& group = tree.groups[index];
    if (is_reached(tree, group) && group.rows.size() >= fewest_to_test) try_to_split(tree, index, search);
  }
  return tree;
}

std::vector<int> default_level(const Tree& tree) {
  std::vector<int> level;
  for (int index = 0; index < std::ssize(tree.groups); ++index) {
    if (is_reached(tree, tree.groups[index]) && !tree.groups[index].accepted) level.push_back(index);
  }
  std::ranges::stable_sort(level, std::greater{}, [&](int index) { return tree.groups[index].rows.size(); });
  return level;
}

std::size_t position_of(const Tree& tree, int row) {
  return std::ranges::lower_bound(tree.rows, row) - tree.rows.begin();
}

int smallest_visible(int individuals) {
  const int sampled = std::min(individuals, largest_sample);
  return static_cast<int>((std::int64_t{smallest_side(sampled)} * individuals + sampled - 1) / sampled);
}

}  // namespace fieldmark
