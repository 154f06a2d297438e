#pragma once

#include "fieldmark/base/random.hpp"
#include "fieldmark/subclass/algebra.hpp"

namespace fieldmark {

/// Independent standard normal draws.
Matrix normal_draws(Eigen::Index rows, Eigen::Index columns, Random& random);

/// Up to `count` directions of greatest variance of centred rows, and the sum of squares along each.
/// Directions in which the rows do not vary are left out.
Axes principal_axes(const MatrixView& points, int count);

/// A linear map of rows, as a change of low rank. By default it changes nothing.
struct Lens {
  float kept = 1;     ///< The share of each row that passes unchanged.
  Matrix directions;  ///< One per column.
  Matrix change;      ///< What a unit along each direction adds to a row.

  [[nodiscard]] Matrix operator()(const Matrix& rows) const;

  /// The columns whose products with plain rows equal those of `axes` with mapped rows.
  [[nodiscard]] Matrix pull_back(const Matrix& axes) const;
};

/// Applies `lens`, then keeps only the `count` dimensions that best span the mapped rows of `targets`.
Lens focused(const Lens& lens, const Matrix& targets, int count);

/// The leading principal components of a sample of rows, seen through a lens.
class Projection {
 public:
  Projection(const MatrixView& vectors, const Rows& sample, const Lens& lens, int count);

  /// The scores of any rows, in little more memory than the result takes.
  [[nodiscard]] Matrix scores(const MatrixView& vectors, const Rows& rows) const;

 private:
  RowVector centre_;
  Matrix map_;
};

/// Gaussian rows with exactly the mean and covariance of `scores`, which are centred and uncorrelated. If
/// `scores` is Gaussian itself, it is as likely as any of these (a rotation test).
Matrix gaussian_twin(const MatrixView& scores, Random& random);

}  // namespace fieldmark
