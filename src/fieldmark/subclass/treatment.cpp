#include "fieldmark/subclass/treatment.hpp"

#include <algorithm>
#include <cmath>

#include "fieldmark/subclass/rows.hpp"

namespace fieldmark {
namespace {

double log_choose(int count, int chosen) {
  return std::lgamma(count + 1) - std::lgamma(chosen + 1) - std::lgamma(count - chosen + 1);
}

/// That `group` has this many of all the mistakes or more.
double chance_of_mistakes(GroupScore group, GroupScore all) {
  const int mistakes = all.judged - all.right;
  double chance = 0;
  for (int own = group.judged - group.right; own <= std::min(mistakes, group.judged); ++own) {
    chance += std::exp(log_choose(mistakes, own) + log_choose(all.right, group.judged - own) -
                       log_choose(all.judged, group.judged));
  }
  return chance;
}

/// Without each row's product with itself, which is where the noise adds up.
double squared_length_of_mean(const MatrixView& points, const Rows& rows, const RowVector& mean) {
  const auto count = static_cast<double>(rows.size());
  double own_products = 0;
  for (const int row : rows) own_products += points.row(row).squaredNorm();
  return (count * mean.squaredNorm() - own_products / count) / (count - 1);
}

}  // namespace

double chance_of_uneven_accuracy(std::span<const GroupScore> groups) {
  GroupScore all;
  for (const GroupScore& group : groups) all = {all.right + group.right, all.judged + group.judged};
  double least = 1;
  for (const GroupScore& group : groups)
    least = std::min(least, chance_of_mistakes(group, all) * static_cast<double>(groups.size()));
  return least;
}

double explanation_likeness(const MatrixView& explanations, const std::vector<Rows>& groups) {
  std::vector<RowVector> directions;
  for (const Rows& rows : groups) {
    if (rows.size() < 2) continue;
    const RowVector mean = mean_of(explanations, rows);
    const double squared_length = squared_length_of_mean(explanations, rows, mean);
    if (squared_length > 0) directions.emplace_back(mean / static_cast<float>(std::sqrt(squared_length)));
  }
  double least = 1;
  for (std::size_t one = 0; one < directions.size(); ++one) {
    for (std::size_t other = 0; other < one; ++other)
      least = std::min<double>(least, directions[one].dot(directions[other]));
  }
  return std::max(least, -1.0);
}

}  // namespace fieldmark
