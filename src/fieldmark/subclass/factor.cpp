#include "fieldmark/subclass/factor.hpp"

#include <boost/math/special_functions/beta.hpp>

#include <cmath>
#include <set>

#include "fieldmark/subclass/rows.hpp"
#include "fieldmark/subclass/split.hpp"

namespace fieldmark {
namespace {

// Two directions are one level if they are within 60 degrees. Once a class is known to follow the factor, a
// looser match will do for its other subclasses.
constexpr float founding_cosine = 0.5F;
constexpr float joining_cosine = 0.25F;

constexpr std::size_t residuals_per_class = 20;
constexpr std::size_t most_residuals = 400;

// In how many dimensions random directions would be as much alike as the variation within subclasses is from
// one class to another.
double effective_dimensions(const MatrixView& vectors, std::span<const Tree> trees, Random& random) {
  Matrix residuals(most_residuals, vectors.cols());
  std::vector<int> labels;
  for (int label = 0; label < std::ssize(trees); ++label) {
    const Rows& rows = trees[label].groups[default_level(trees[label]).front()].rows;
    const RowVector mean = mean_of(vectors, rows);
    for (const int row :
         sample_of(rows, std::min(residuals_per_class, most_residuals - labels.size()), random)) {
      residuals.row(std::ssize(labels)) = (vectors.row(row) - mean).normalized();
      labels.push_back(label);
    }
  }
  const Matrix cosines =
      row_products(residuals.topRows(std::ssize(labels)), residuals.topRows(std::ssize(labels)));
  double pairs = 0;
  double squares = 0;
  for (int first = 0; first < cosines.rows(); ++first) {
    for (int second = 0; labels[second] < labels[first]; ++second) {
      squares += std::pow(cosines(first, second), 2);
      ++pairs;
    }
  }
  return squares > 0 ? pairs / squares : static_cast<double>(vectors.cols());
}

// The cosine that random directions exceed with this chance. Its square has a beta distribution.
float chance_cosine(double dimensions, double chance) {
  constexpr double fewest_across = 0.1;
  return static_cast<float>(
      std::sqrt(boost::math::ibetac_inv(0.5, std::max(dimensions - 1, fewest_across) / 2, 2 * chance)));
}

}  // namespace

Factor::Factor(const MatrixView& vectors, std::span<const Tree> trees, Random random) {
  for (int label = 0; label < std::ssize(trees); ++label) {
    if (!trees[label].groups.front().accepted) continue;
    for (const int group : default_level(trees[label]))
      leaves_.push_back({label, group, static_cast<int>(trees[label].groups[group].rows.size())});
  }
  directions_.resize(std::ssize(leaves_), vectors.cols());
  for (int index = 0; index < directions_.rows(); ++index) {
    const Tree& tree = trees[leaves_[index].label];
    directions_.row(index) =
        mean_of(vectors, tree.groups[leaves_[index].group].rows) - mean_of(vectors, tree.rows);
  }
  normalize_rows(directions_);
  if (leaves_.empty() || leaves_.front().label == leaves_.back().label) return;

  const double dimensions = effective_dimensions(vectors, trees, random);
  const auto count = static_cast<double>(leaves_.size());
  found_levels(
      std::max(founding_cosine, chance_cosine(dimensions, false_alarm_rate / (count * (count - 1) / 2))));
  extend_levels(std::max(joining_cosine, chance_cosine(dimensions, false_alarm_rate)));
  number_by_size();
}

int Factor::level_of(int label, int group) const {
  const auto leaves = std::ranges::equal_range(leaves_, label, {}, &Leaf::label);
  const auto leaf = std::ranges::find(leaves, group, &Leaf::group);
  return leaf == leaves.end() ? -1 : leaf->level;
}

Matrix Factor::directions_without(int label) const {
  Matrix sums = Matrix::Zero(level_count_, directions_.cols());
  for (int index = 0; index < directions_.rows(); ++index) {
    const Leaf& leaf = leaves_[index];
    if (leaf.level >= 0 && leaf.label != label) sums.row(leaf.level) += directions_.row(index);
  }
  return sums;
}

Rows Factor::unplaced_near(const RowVector& direction, float least_cosine) const {
  Rows near;
  for (int index = 0; index < directions_.rows(); ++index) {
    if (leaves_[index].level < 0 && directions_.row(index).dot(direction) > least_cosine)
      near.push_back(index);
  }
  return near;
}

// The leaves with the most matches go first, so that a level grows from its middle.
void Factor::found_levels(float least_cosine) {
  Vector support(directions_.rows());
  each_block(all_rows(leaves_.size()), [&](std::span<const int> block, Eigen::Index first) {
    const Matrix cosines = row_products(directions_.middleRows(first, std::ssize(block)), directions_);
    support.segment(first, cosines.rows()) =
        -(cosines.array() > least_cosine).select(cosines, 0).rowwise().sum();
  });
  for (const int seed : ascending_order(std::span(support.data(), support.size()))) {
    const bool matches_only_itself = -support[seed] < 1 + least_cosine / 2;
    if (leaves_[seed].level >= 0 || matches_only_itself) continue;
    const Rows matches = unplaced_near(directions_.row(seed), least_cosine);
    if (matches.empty() || leaves_[matches.front()].label == leaves_[matches.back()].label) continue;
    for (const int leaf : matches) leaves_[leaf].level = level_count_;
    for (const int leaf : unplaced_near(mean_of(directions_, matches).normalized(), least_cosine))
      leaves_[leaf].level = level_count_;
    ++level_count_;
  }
}

void Factor::extend_levels(float least_cosine) {
  std::set<int> followers;
  for (const Leaf& leaf : leaves_) {
    if (leaf.level >= 0) followers.insert(leaf.label);
  }
  Matrix levels = directions_without(-1);
  normalize_rows(levels);
  const Matrix cosines = row_products(directions_, levels);
  for (int index = 0; index < directions_.rows(); ++index) {
    if (leaves_[index].level >= 0 || !followers.contains(leaves_[index].label)) continue;
    if (int nearest = 0; cosines.row(index).maxCoeff(&nearest) > least_cosine) leaves_[index].level = nearest;
  }
}

void Factor::number_by_size() {
  std::vector<float> keys(level_count_);
  for (const Leaf& leaf : leaves_) {
    if (leaf.level >= 0) keys[leaf.level] -= static_cast<float>(leaf.size);
  }
  const Rows order = ascending_order(keys);
  for (Leaf& leaf : leaves_) {
    if (leaf.level >= 0) leaf.level = static_cast<int>(std::ranges::find(order, leaf.level) - order.begin());
  }
}

}  // namespace fieldmark
