#include "fieldmark/subclass/mixture.hpp"

#include <algorithm>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/subclass/gaussians.hpp"
#include "fieldmark/subclass/rows.hpp"
#include "fieldmark/subclass/split.hpp"
#include "fieldmark/subclass/summary.hpp"

namespace fieldmark {
namespace {

constexpr std::size_t largest_sample = 2000;
constexpr int most_dimensions = 10;
constexpr int rows_per_dimension = 15;

// Components stay apart where the density between them falls below this share of the lower peak, the limit
// that Hennig proposes in "Methods for merging Gaussian mixture components".
constexpr double clear_valley = 0.2;
constexpr double shallow_valley = 2.0 / 3;

Rows first_rows(const std::vector<Rows>& individuals) {
  Rows rows(individuals.size());
  std::ranges::transform(individuals, rows.begin(),
                         [](const Rows& individual) { return individual.front(); });
  return rows;
}

Rows fitted_sample(const Rows& rows) {
  Random random(0);
  return sample_of(rows, largest_sample, random);
}

struct Joined {
  std::vector<Rows> groups;  ///< Of components.
  double valley = 1;         ///< The shallowest between two groups.
};

/// Joins the closest groups until only clear valleys, or only two groups, are left.
Joined join_components(const std::vector<Gaussian>& mixture) {
  std::vector<std::tuple<double, int, int>> pairs;
  for (int one = 0; one < std::ssize(mixture); ++one) {
    for (int other = 0; other < one; ++other)
      pairs.emplace_back(ridge_depth(mixture[one], mixture[other]), one, other);
  }
  std::ranges::sort(pairs, std::greater());
  std::vector<int> groups = all_rows(mixture.size());
  std::size_t group_count = mixture.size();
  for (const auto& [valley, one, other] : pairs) {
    if (groups[one] == groups[other]) continue;
    if (valley < clear_valley || group_count-- == 2)
      return {rows_by_individual(all_rows(groups.size()), groups), valley};
    std::ranges::replace(groups, int{groups[one]}, int{groups[other]});
  }
  return {};
}

/// A column for each group that is the likeliest for some row, the largest first.
Matrix group_shares(const Matrix& component_shares, const std::vector<Rows>& groups) {
  Matrix shares = Matrix::Zero(component_shares.rows(), std::ssize(groups));
  for (int group = 0; group < std::ssize(groups); ++group) {
    for (const int component : groups[group]) shares.col(group) += component_shares.col(component);
  }
  std::vector<int> sizes(groups.size());
  for (const auto& row : shares.rowwise()) ++sizes[std::ranges::max_element(row) - row.begin()];
  Rows order = all_rows(groups.size());
  std::erase_if(order, [&](int group) { return sizes[group] == 0; });
  std::ranges::stable_sort(order, std::greater(), [&](int group) { return sizes[group]; });
  shares = shares(Eigen::all, order).eval();
  const Vector sums = shares.rowwise().sum();
  return shares.array().colwise() / sums.array();
}

Tree mixture_tree(const MixturePoints& points, std::vector<std::vector<float>>& memberships) {
  const Rows rows = first_rows(points.individuals);
  if (rows.size() < fewest_to_test || points.scores.cols() == 0) return flat_tree(rows, {}, false, 0);
  const auto mixture = fit_gaussians(take_rows(points.scores, fitted_sample(all_rows(rows.size()))));
  const auto [groups, valley] = join_components(mixture);
  if (valley >= shallow_valley) return flat_tree(rows, {}, false, 1 - valley);
  const Matrix shares = group_shares(responsibilities(mixture, points.scores), groups);
  if (shares.cols() < 2) return flat_tree(rows, {}, false, 0);
  std::vector<Rows> parts(shares.cols());
  std::vector<float> confidences(rows.size());
  for (int index = 0; index < shares.rows(); ++index) {
    Eigen::Index likeliest = 0;
    confidences[index] = shares.row(index).maxCoeff(&likeliest);
    parts[likeliest].push_back(rows[index]);
    for (const int row : points.individuals[index])
      memberships[row].assign(shares.row(index).begin(), shares.row(index).end());
  }
  Tree tree = flat_tree(rows, std::move(parts), valley < clear_valley, 1 - valley);
  if (tree.groups.front().accepted) tree.confidences = std::move(confidences);
  return tree;
}

}  // namespace

std::vector<MixturePoints> mixture_points(const MatrixView& vectors, std::span<const int> labels,
                                          int class_count, std::span<const int> individuals) {
  check_length(labels.size(), vectors.rows(), "labels");
  check_measurable(vectors);
  const std::vector<Rows> classes = rows_by_group(labels, class_count);
  std::vector<MixturePoints> points(class_count);
  parallel_for(class_count, [&](int label) {
    points[label].individuals = rows_by_individual(classes[label], individuals);
    const Rows rows = first_rows(points[label].individuals);
    const int dimensions = std::clamp(static_cast<int>(rows.size()) / rows_per_dimension, 2, most_dimensions);
    points[label].scores = Projection(vectors, fitted_sample(rows), {}, dimensions).scores(vectors, rows);
  });
  return points;
}

Mixtures find_mixtures(const MatrixView& vectors, const std::vector<MixturePoints>& classes) {
  Mixtures result{.found = {.classes = std::vector<ClassSubclasses>(classes.size()),
                            .rows = std::vector<Membership>(vectors.rows())},
                  .memberships = std::vector<std::vector<float>>(vectors.rows())};
  parallel_for(classes.size(), [&](int label) {
    result.found.classes[label] = summarise(vectors, mixture_tree(classes[label], result.memberships),
                                            classes[label].individuals, result.found.rows);
  });
  rank_classes(result.found.classes);
  return result;
}

}  // namespace fieldmark
