#pragma once

#include <functional>

#include "fieldmark/marks/examples.hpp"

namespace fieldmark {

// Logits, probabilities and their gradients have a row per class and a column per example.
// Parameters have a row per class: the bias, then the weights.

/// Consecutive examples whose logits are few enough to stay in the processor's cache.
struct ExampleBatch {
  Eigen::Index first = 0;
  Eigen::Index count = 0;
};

/// Calls `task`, on every thread, with each batch of so many examples that have a logit for each of
/// `classes`.
void each_batch(Eigen::Index examples, Eigen::Index classes, const std::function<void(ExampleBatch)>& task);

/// A linear map from parameters to logits, which are made a batch at a time.
class LinearModel {
 public:
  virtual ~LinearModel() = default;

  [[nodiscard]] virtual Matrix logits(const Matrix& parameters, ExampleBatch batch) const = 0;

  /// The transpose of `logits`: from a gradient in the logits to one in the parameters.
  [[nodiscard]] virtual Matrix pull_back(const Matrix& gradient, ExampleBatch batch) const = 0;

  /// What a batch adds to the parts of the Hessian that `preconditioner` needs, given the second derivatives
  /// in its logits.
  [[nodiscard]] virtual Matrix hessian_parts(const Matrix& curvature, ExampleBatch batch) const = 0;

  /// A cheap stand-in for the inverse Hessian.
  [[nodiscard]] virtual std::function<Matrix(const Matrix&)> preconditioner(const Matrix& parts,
                                                                            float ridge) const = 0;
};

/// The logits of all the examples that `model` was made for.
Matrix all_logits(const LinearModel& model, const Matrix& parameters, const Examples& examples);

/// The penalty on biases. It only keeps them finite.
inline constexpr float bias_ridge = 1e-3F;

/// The gradient of the ridge penalty, where the biases get their own.
Matrix penalty_gradient(const Matrix& parameters, float ridge);

/// Logits are floored here before `exp`, which keeps slow denormal numbers out of what follows.
inline constexpr float least_logit = -30;

/// The log of the summed exponentials of each column.
RowVector log_sum_exp(const MatrixView& logits);

/// Turns each column of logits into probabilities.
Matrix softmax(Matrix logits);

/// The weighted sum of the examples' cross-entropies.
double cross_entropy(const Matrix& logits, const Examples& examples);

/// The class with the greatest logit, for each example.
std::vector<int> winners(const MatrixView& logits);

/// Minimises cross-entropy + ridge / 2 × the sum of squared weights, by Newton's method with conjugate
/// gradients.
Matrix fit_softmax(const LinearModel& model, const Examples& examples, float ridge, Matrix start);

}  // namespace fieldmark
