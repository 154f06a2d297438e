#pragma once

#include "fieldmark/base/random.hpp"
#include "fieldmark/subclass/algebra.hpp"

namespace fieldmark {

/// Independent standard normal draws.
Matrix normal_draws(Eigen::Index rows, Eigen::Index columns, Random& random);

/// Up to `count` directions of greatest variance of centred rows, and the sum of squares along each.
/// Directions in which the rows do not vary are left out.
Axes principal_axes(const MatrixView& points, int count);

/// A linear map that shrinks some directions and leaves the others alone. By default it changes nothing.
struct Damping {
  Matrix directions;  ///< Orthonormal columns.
  Matrix change;      ///< What a unit along each direction adds to a row.

  [[nodiscard]] Matrix operator()(Matrix rows) const;
};

/// The leading principal components of a sample of rows, after damping.
class Projection {
 public:
  Projection(const MatrixView& vectors, const Rows& sample, const Damping& damping, int count);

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
