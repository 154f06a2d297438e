#pragma once

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// Directions, one per column, and a value for each, the largest first.
struct Axes {
  Matrix directions;
  Vector values;
};

/// The eigenvectors and eigenvalues of a symmetric matrix.
Axes eigen_axes(const Matrix& symmetric);

/// Orthonormal columns that span those of `tall`, which has at least as many rows as columns.
Matrix orthonormal_columns(const Matrix& tall);

/// For a positive definite `covariance`, a matrix M such that rows × M have unit covariance.
Matrix whitening_matrix(const Matrix& covariance);

}  // namespace fieldmark
