#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {
namespace {

constexpr int newton_steps = 30;
constexpr int conjugate_steps = 25;
constexpr double tolerance = 2e-4;  // Stop when a step would gain less than this share of the loss.

double dot(const Matrix& left, const Matrix& right) { return left.cwiseProduct(right).sum(); }

/// Solves `hessian`(step) = -gradient roughly.
Matrix newton_step(const std::function<Matrix(const Matrix&)>& hessian,
                   const std::function<Matrix(const Matrix&)>& precondition, const Matrix& gradient) {
  Matrix step = Matrix::Zero(gradient.rows(), gradient.cols());
  Matrix residual = -gradient;
  Matrix direction = precondition(residual);
  double size = dot(residual, direction);
  const double enough = size * 0.01;
  for (int iteration = 0; iteration < conjugate_steps && size > enough; ++iteration) {
    const Matrix bent = hessian(direction);
    const double curvature = dot(direction, bent);
    if (curvature <= 0) break;
    step += static_cast<float>(size / curvature) * direction;
    residual -= static_cast<float>(size / curvature) * bent;
    const Matrix scaled = precondition(residual);
    const double next_size = dot(residual, scaled);
    direction = scaled + static_cast<float>(next_size / size) * direction;
    size = next_size;
  }
  return step;
}

}  // namespace

Matrix penalty_gradient(const Matrix& parameters, float ridge) {
  Matrix gradient = parameters * ridge;
  gradient.col(0) = parameters.col(0) * bias_ridge;
  return gradient;
}

RowVector log_sum_exp(const Matrix& logits) {
  RowVector peaks = logits.row(0);
  for (const auto row : logits.rowwise()) peaks = peaks.cwiseMax(row);
  RowVector sums = RowVector::Zero(logits.cols());
  for (const auto row : logits.rowwise()) sums.array() += (row - peaks).array().max(least_logit).exp();
  return peaks.array() + sums.array().log();
}

Matrix softmax(Matrix logits) {
  const RowVector totals = log_sum_exp(logits);
  for (auto row : logits.rowwise()) row = (row - totals).array().max(least_logit).exp();
  return logits;
}

double cross_entropy(const Matrix& logits, const Examples& examples) {
  const RowVector totals = log_sum_exp(logits);
  double loss = 0;
  for (int row = 0; row < examples.size(); ++row) {
    loss += examples.weights[row] * (totals[row] - logits(examples.labels[row], row));
  }
  return loss;
}

std::vector<int> winners(const Matrix& logits) {
  std::vector<int> best(logits.cols());
  for (int example = 0; example < logits.cols(); ++example) logits.col(example).maxCoeff(&best[example]);
  return best;
}

Matrix fit_softmax(const LinearModel& model, const Examples& examples, float ridge, Matrix start) {
  Matrix parameters = std::move(start);
  Matrix logits = model.logits(parameters);
  const auto objective = [&](const Matrix& at, const Matrix& its_logits) {
    return cross_entropy(its_logits, examples) + dot(at, penalty_gradient(at, ridge)) / 2;
  };
  double loss = objective(parameters, logits);
  for (int iteration = 0; iteration < newton_steps; ++iteration) {
    const Matrix shares = softmax(logits);
    const Matrix weighted = shares * examples.weights.asDiagonal();
    Matrix errors = weighted;
    for (int row = 0; row < examples.size(); ++row)
      errors(examples.labels[row], row) -= examples.weights[row];
    const Matrix gradient = model.pull_back(errors) + penalty_gradient(parameters, ridge);

    const auto hessian = [&](const Matrix& direction) -> Matrix {
      Matrix change = model.logits(direction);
      RowVector mean = RowVector::Zero(change.cols());
      for (int label = 0; label < change.rows(); ++label)
        mean += shares.row(label).cwiseProduct(change.row(label));
      for (int label = 0; label < change.rows(); ++label) {
        change.row(label) = weighted.row(label).cwiseProduct(change.row(label) - mean);
      }
      return model.pull_back(change) + penalty_gradient(direction, ridge);
    };
    const Matrix curvature = weighted.array() * (1 - shares.array());
    const Matrix step = newton_step(hessian, model.preconditioner(curvature, ridge), gradient);
    const double slope = dot(gradient, step);
    if (-slope < 2 * tolerance * loss) break;

    const Matrix change = model.logits(step);
    for (int halvings = 0;; ++halvings) {
      if (halvings > 13) return parameters;
      const float length = 1.0F / static_cast<float>(1 << halvings);
      const double next = objective(parameters + length * step, logits + length * change);
      if (next > loss + 0.1 * length * slope) continue;
      parameters += length * step;
      logits += length * change;
      loss = next;
      break;
    }
  }
  return parameters;
}

}  // namespace fieldmark
