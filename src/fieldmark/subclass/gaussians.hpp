#pragma once

#include <vector>

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// One component of a mixture.
struct Gaussian {
  float weight = 1;
  RowVector mean;
  Matrix covariance;
};

/// The mixture of full-covariance Gaussians with the best BIC, grown one component at a time.
std::vector<Gaussian> fit_gaussians(const MatrixView& points);

/// For each row, the probability of each component.
Matrix responsibilities(const std::vector<Gaussian>& mixture, const MatrixView& points);

/// The least density of the two between their peaks, as a share of the lower peak; 1 if they make one peak.
double ridge_depth(const Gaussian& one, const Gaussian& other);

}  // namespace fieldmark
