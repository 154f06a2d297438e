#include "fieldmark/subclass/layout.hpp"

#include <algorithm>
#include <cmath>

#include "fieldmark/subclass/projection.hpp"

namespace fieldmark {
namespace {

constexpr int component_count = 30;
constexpr float greatest_perplexity = 30;  // A low one makes clumps of noise.
constexpr int early_steps = 60;
constexpr int step_count = 250;

using Square = Eigen::ArrayXXf;

Square squared_distances(const Matrix& points) {
  const Eigen::ArrayXf lengths = points.rowwise().squaredNorm();
  Square distances = -2 * row_products(points, points).array();
  distances.colwise() += lengths;
  distances.rowwise() += lengths.transpose();
  return distances.max(0);
}

/// Gaussian shares of the other rows, as wide as gives this perplexity.
Eigen::ArrayXf affinities(Eigen::ArrayXf distances, Eigen::Index own, float perplexity) {
  distances[own] = distances.maxCoeff();
  distances -= distances.minCoeff();
  distances /= std::max(distances.mean(), 1e-30F);
  Eigen::ArrayXf shares;
  float log_sharpness = 0;
  for (int halving = 0; halving < 14; ++halving) {
    shares = (-std::exp(log_sharpness) * distances).max(-30).exp();
    shares[own] = 0;
    shares /= shares.sum();
    const float entropy = -(shares * (shares + 1e-20F).log()).sum();
    log_sharpness += std::ldexp(entropy > std::log(perplexity) ? 6.0F : -6.0F, -halving);
  }
  return shares;
}

Square joint_affinities(const Matrix& scores) {
  Square shares = squared_distances(scores);
  const auto count = static_cast<float>(scores.rows());
  for (Eigen::Index row = 0; row < scores.rows(); ++row)
    shares.col(row) = affinities(shares.col(row), row, std::min(greatest_perplexity, count / 3));
  return (shares + shares.transpose()) / (2 * count);
}

Eigen::ArrayX2f gradient(const Eigen::ArrayX2f& places, const Square& wanted, float exaggeration) {
  Square nearness(places.rows(), places.rows());
  for (Eigen::Index row = 0; row < places.rows(); ++row)
    nearness.col(row) =
        1 / (1 + (places.col(0) - places(row, 0)).square() + (places.col(1) - places(row, 1)).square());
  const float total = nearness.sum() - static_cast<float>(places.rows());
  nearness *= exaggeration * wanted - nearness * (1 / total);
  Eigen::ArrayX2f slopes(places.rows(), 2);
  for (Eigen::Index row = 0; row < places.rows(); ++row) {
    for (const int axis : {0, 1})
      slopes(row, axis) = (nearness.col(row) * (places(row, axis) - places.col(axis))).sum();
  }
  return slopes;
}

}  // namespace

Matrix lay_out(const MatrixView& vectors, const Rows& rows) {
  const Matrix scores = Projection(vectors, rows, {}, component_count).scores(vectors, rows);
  if (scores.cols() == 0) return Matrix::Constant(std::ssize(rows), 2, 0.5F);
  const auto count = static_cast<float>(rows.size());
  const Eigen::Index axes = std::min<Eigen::Index>(2, scores.cols());
  Eigen::ArrayX2f places = Eigen::ArrayX2f::Zero(scores.rows(), 2);
  places.leftCols(axes) = scores.leftCols(axes) * (0.01F * std::sqrt(count) / scores.col(0).norm());
  // Two components hold such rows without loss.
  if (scores.cols() > 2) {
    const Square wanted = joint_affinities(scores);
    Eigen::ArrayX2f speeds = Eigen::ArrayX2f::Zero(scores.rows(), 2);
    for (int step = 0; step < step_count; ++step) {
      const float exaggeration = step < early_steps ? 2 : 1;
      speeds = 0.8F * speeds - count / 2 * gradient(places, wanted, exaggeration);
      places += speeds;
    }
  }
  const Eigen::Array<float, 1, 2> middle = (places.colwise().minCoeff() + places.colwise().maxCoeff()) / 2;
  places.rowwise() -= middle;
  return places / std::max(2 * places.abs().maxCoeff(), 1e-30F) + 0.5F;
}

}  // namespace fieldmark
