#include "fieldmark/encoder/merging.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace fieldmark {
namespace {

constexpr float least_weight = 1e-6F;  // Attention can underflow to nothing.

/// Groups that are being joined. Each goes by the number of its first row.
class WardTable {
 public:
  WardTable(const MatrixView& points, Vector weights)
      : costs_(row_products(points, points)),
        weights_(std::move(weights)),
        open_(all_rows(points.rows())),
        nearest_(open_),
        groups_(open_) {
    for (const int one : open_) {
      for (int other = 0; other < one; ++other) {
        const float distance = costs_(one, one) + costs_(other, other) - 2 * costs_(one, other);
        set_cost(one, other, distance * weights_[one] * weights_[other] / (weights_[one] + weights_[other]));
      }
    }
    for (const int group : open_) find_nearest(group);
  }

  /// Needs two open groups.
  void join_cheapest() {
    const int cheapest =
        std::ranges::min(open_, {}, [&](int group) { return costs_(group, nearest_[group]); });
    const int kept = std::min(cheapest, nearest_[cheapest]);
    const int gone = std::max(cheapest, nearest_[cheapest]);
    std::erase(open_, gone);
    std::ranges::replace(groups_, gone, kept);
    for (const int other : open_) {
      if (other != kept) set_cost(kept, other, cost_once_joined(kept, gone, other));
    }
    weights_[kept] += weights_[gone];
    // A joined group is no nearer to a third than the nearer of its halves was, so no other entry changes.
    for (const int group : open_) {
      if (group == kept || nearest_[group] == kept || nearest_[group] == gone) find_nearest(group);
    }
  }

  [[nodiscard]] Rows numbered_groups() const {
    Rows numbers = groups_;
    for (int& group : numbers)
      group = static_cast<int>(std::ranges::lower_bound(open_, group) - open_.begin());
    return numbers;
  }

 private:
  void set_cost(int one, int other, float cost) { costs_(one, other) = costs_(other, one) = cost; }

  /// The Lance-Williams formula.
  [[nodiscard]] float cost_once_joined(int first, int second, int other) const {
    const float weight = weights_[other];
    return ((weights_[first] + weight) * costs_(first, other) +
            (weights_[second] + weight) * costs_(second, other) - weight * costs_(first, second)) /
           (weights_[first] + weights_[second] + weight);
  }

  /// Finds another group even where the costs are not numbers.
  void find_nearest(int group) {
    int nearest = group;
    for (const int other : open_) {
      if (other != group && (nearest == group || costs_(group, other) < costs_(group, nearest)))
        nearest = other;
    }
    nearest_[group] = nearest;
  }

  Matrix costs_;  ///< Off the diagonal, what joining two groups would add to the sum of squares.
  Vector weights_;
  Rows open_;  ///< In order.
  Rows nearest_;
  Rows groups_;
};

/// Each group's weighted mean, stretched to the weighted mean of its lengths, since averaging shortens.
Matrix group_means(const MatrixView& tokens, const Vector& weights, const Rows& groups, int count) {
  Matrix means = Matrix::Zero(count, tokens.cols());
  Vector lengths = Vector::Zero(count);
  Vector totals = Vector::Zero(count);
  for (int row = 0; row < tokens.rows(); ++row) {
    means.row(groups[row]) += weights[row] * tokens.row(row);
    lengths[groups[row]] += weights[row] * tokens.row(row).norm();
    totals[groups[row]] += weights[row];
  }
  normalize_rows(means);
  return lengths.cwiseQuotient(totals).asDiagonal() * means;
}

}  // namespace

Rows ward_groups(const MatrixView& points, const Vector& weights, int count) {
  WardTable table(points, weights);
  for (Eigen::Index left = points.rows(); left > count; --left) table.join_cheapest();
  return table.numbered_groups();
}

PatchOwners::PatchOwners(int patches) : owners_(all_rows(patches)), sizes_(RowVector::Ones(patches)) {}

Matrix PatchOwners::merge(const MatrixView& tokens, const MatrixView& traits, const MatrixView& attention,
                          int count) {
  const Vector weights = product(sizes_, attention).transpose().cwiseMax(least_weight);
  const Rows groups = ward_groups(traits, weights, count);
  owners_ = take(groups, owners_);
  sizes_ = RowVector::Zero(count);
  for (const int owner : owners_) ++sizes_[owner];
  return group_means(tokens, weights, groups, count);
}

}  // namespace fieldmark
