#include "fieldmark/subclass/shared_variation.hpp"

#include <cmath>

#include "fieldmark/subclass/rows.hpp"

namespace fieldmark {
namespace {

constexpr int direction_count = 100;
constexpr std::size_t sample_size = 8000;
constexpr std::size_t least_per_group = 4;
constexpr int fewest_rows = 12;

}  // namespace

SharedVariation::SharedVariation(const MatrixView& vectors, const std::vector<std::vector<Rows>>& groups,
                                 Random random)
    : starts_{0} {
  std::size_t group_count = 0;
  for (const auto& parts : groups) group_count += parts.size();
  std::vector<Rows> samples;
  for (const auto& parts : groups) {
    starts_.push_back(starts_.back());
    for (const Rows& rows : parts) {
      samples.push_back(sample_of(rows, std::max(least_per_group, sample_size / group_count), random));
      starts_.back() += std::ssize(samples.back());
    }
  }
  Matrix residuals(starts_.back(), vectors.cols());
  Eigen::Index first = 0;
  for (const Rows& rows : samples) {
    residuals.middleRows(first, std::ssize(rows)) = centred(take_rows(vectors, rows));
    first += std::ssize(rows);
  }
  directions_ = principal_axes(residuals, direction_count).directions;
  scores_ = product(residuals, directions_);
  scatter_ = column_products(scores_, scores_);
  squares_ = residuals.rowwise().squaredNorm();
}

bool SharedVariation::is_known_without(int label) const {
  const auto varying = squares_.array() > 0;
  return varying.head(starts_[label]).count() + varying.tail(varying.size() - starts_[label + 1]).count() >=
         fewest_rows;
}

Lens SharedVariation::damping_without(int label) const {
  return damping_without(starts_[label], starts_[label + 1] - starts_[label]);
}

Lens SharedVariation::damping_without(Eigen::Index first, Eigen::Index count) const {
  const auto own = scores_.middleRows(first, count);
  Matrix scatter = scatter_ - column_products(own, own);
  const float total = squares_.sum() - squares_.segment(first, count).sum();
  const auto dimensions = static_cast<float>(directions_.rows());
  const float others = std::max(dimensions - static_cast<float>(directions_.cols()), 1.0F);
  const float remainder = std::max(total - scatter.trace(), 0.0F) / others;

  // Half way to a sphere, so that a direction in which the others happen not to vary is not blown up. The
  // second term outweighs the rounding error of the subtraction above.
  const float ridge = total / dimensions + 1e-5F * scatter_.trace();
  scatter.diagonal().array() += ridge;
  Matrix change = whitening_matrix(scatter / (remainder + ridge));
  change.diagonal().array() -= 1;
  return {1, directions_, row_products(change, directions_)};
}

}  // namespace fieldmark
