#include "fieldmark/subclass/projection.hpp"

#include <algorithm>

#include "fieldmark/subclass/rows.hpp"

namespace fieldmark {
namespace {

// Variance this far below the greatest is rounding error.
constexpr float negligible_variance = 1e-6F;

constexpr int spare_directions = 10;
constexpr int power_steps = 2;

Axes leading(const Axes& axes, int count) {
  const auto varying = (axes.values.array() > negligible_variance * axes.values[0]).count();
  const auto kept = std::min<Eigen::Index>(count, varying);
  return {axes.directions.leftCols(kept), axes.values.head(kept)};
}

// Rows that span nearly the same space as the `count` leading right singular vectors (Halko, Martinsson and
// Tropp's randomised range finder), scaled so that they keep the variance of `points` in that space.
Matrix sketch(const MatrixView& points, int count) {
  Random random(0);
  Matrix basis = product(points, normal_draws(points.cols(), count, random));
  for (int step = 0; step < power_steps; ++step)
    basis = row_products(points, column_products(orthonormal_columns(basis), points));
  return column_products(orthonormal_columns(basis), points);
}

Axes axes_of_few_rows(const MatrixView& points, int count) {
  Axes axes = leading(eigen_axes(row_products(points, points)), count);
  axes.directions =
      column_products(points, axes.directions * axes.values.cwiseSqrt().cwiseInverse().asDiagonal());
  return axes;
}

}  // namespace

Matrix normal_draws(Eigen::Index rows, Eigen::Index columns, Random& random) {
  Matrix draws(rows, columns);
  for (float& value : std::span(draws.data(), draws.size())) value = static_cast<float>(random.normal());
  return draws;
}

Axes principal_axes(const MatrixView& points, int count) {
  if (points.size() == 0) return {Matrix(points.cols(), 0), {}};
  const int width = count + spare_directions;
  // Up to about twice the sketch's width, the exact solution is the quicker.
  if (std::min(points.rows(), points.cols()) > 2L * width)
    return axes_of_few_rows(sketch(points, width), count);
  if (points.rows() < points.cols()) return axes_of_few_rows(points, count);
  return leading(eigen_axes(column_products(points, points)), count);
}

Matrix Lens::operator()(const Matrix& rows) const {
  if (directions.size() == 0) return kept * rows;
  return kept * rows + product(product(rows, directions), change);
}

Matrix Lens::pull_back(const Matrix& axes) const {
  if (directions.size() == 0) return kept * axes;
  return kept * axes + product(directions, product(change, axes));
}

Lens focused(const Lens& lens, const Matrix& targets, int count) {
  const Matrix axes = principal_axes(lens(targets), count).directions;
  return {0, lens.pull_back(axes), axes.transpose()};
}

Projection::Projection(const MatrixView& vectors, const Rows& sample, const Lens& lens, int count)
    : centre_(mean_of(vectors, sample)),
      map_(lens.pull_back(principal_axes(lens(rows_about(vectors, sample, centre_)), count).directions)) {}

Matrix Projection::scores(const MatrixView& vectors, const Rows& rows) const {
  Matrix scores(std::ssize(rows), map_.cols());
  each_block(rows, [&](std::span<const int> block, Eigen::Index first) {
    scores.middleRows(first, std::ssize(block)) = product(rows_about(vectors, block, centre_), map_);
  });
  return scores;
}

Matrix gaussian_twin(const MatrixView& scores, Random& random) {
  const Matrix frame = orthonormal_columns(centred(normal_draws(scores.rows(), scores.cols(), random)));
  // Named, since Eigen would work each norm out again for every row of the product.
  const RowVector norms = scores.colwise().norm();
  return frame * norms.asDiagonal();
}

}  // namespace fieldmark
