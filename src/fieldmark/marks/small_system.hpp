#pragma once

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// The lower triangle of the Hessian of a regression: features × diag(curvature) × featuresᵀ. `features` has
/// a row per parameter, the bias's row of ones first, and a column per example.
Matrix hessian_of(const Matrix& features, const Eigen::Ref<const RowVector>& curvature);

/// The inverse of such a Hessian, once the ridge is added to it.
Matrix penalised_inverse(const MatrixView& hessian, float ridge);

}  // namespace fieldmark
