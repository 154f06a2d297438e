#pragma once

#include <functional>

#include "fieldmark/marks/examples.hpp"

namespace fieldmark {

// Logits, probabilities and their gradients have a row per class and a column per example.
// Parameters have a row per class: the bias, then the weights.

/// A linear map from parameters to logits.
class LinearModel {
 public:
  virtual ~LinearModel() = default;

  [[nodiscard]] virtual Matrix logits(const Matrix& parameters) const = 0;

  /// The transpose of `logits`: from a gradient in the logits to one in the parameters.
  [[nodiscard]] virtual Matrix pull_back(const Matrix& gradient) const = 0;

  /// A cheap stand-in for the inverse Hessian, given the second derivatives in the logits.
  [[nodiscard]] virtual std::function<Matrix(const Matrix&)> preconditioner(const Matrix& curvature,
                                                                            float ridge) const = 0;
};

/// The penalty on biases. It only keeps them finite.
inline constexpr float bias_ridge = 1e-3F;

/// The gradient of the ridge penalty, where the biases get their own.
Matrix penalty_gradient(const Matrix& parameters, float ridge);

/// Logits are floored here before `exp`, which keeps slow denormal numbers out of what follows.
inline constexpr float least_logit = -30;

/// The log of the summed exponentials of each column.
RowVector log_sum_exp(const Matrix& logits);

/// Turns each column of logits into probabilities.
Matrix softmax(Matrix logits);

/// The weighted sum of the examples' cross-entropies.
double cross_entropy(const Matrix& logits, const Examples& examples);

/// The class with the greatest logit, for each example.
std::vector<int> winners(const Matrix& logits);

/// Minimises cross-entropy + ridge / 2 × the sum of squared weights, by Newton's method with conjugate
/// gradients.
Matrix fit_softmax(const LinearModel& model, const Examples& examples, float ridge, Matrix start);

}  // namespace fieldmark
