#pragma once

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// The inverse of the Hessian of a regression: features × diag(curvature) × featuresᵀ plus the ridge.
/// `features` has a row per parameter, the bias's row of ones first, and a column per example.
Matrix inverse_hessian(const Matrix& features, const Eigen::Ref<const RowVector>& curvature, float ridge);

}  // namespace fieldmark
