#include "fieldmark/marks/softmax.hpp"

#include <algorithm>

#include "fieldmark/base/parallel.hpp"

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

std::vector<ExampleBatch> batches_of(Eigen::Index examples, Eigen::Index classes) {
  constexpr Eigen::Index usual_logits = 128 * Eigen::Index{1024};
  constexpr Eigen::Index fewest_examples = 512;
  const Eigen::Index size = std::max(usual_logits / classes, fewest_examples);
  std::vector<ExampleBatch> batches((examples + size - 1) / size);
  for (int number = 0; number < std::ssize(batches); ++number)
    batches[number] = {number * size, std::min(size, examples - number * size)};
  return batches;
}

/// `totals` are the columns' `log_sum_exp`, here and below.
void make_shares(Matrix& logits, const RowVector& totals) {
  for (auto row : logits.rowwise()) row = (row - totals).array().max(least_logit).exp();
}

/// The first column of `logits` is the example `first`.
double summed_entropy(const MatrixView& logits, const RowVector& totals, const Examples& examples,
                      Eigen::Index first) {
  double loss = 0;
  for (Eigen::Index column = 0; column < logits.cols(); ++column) {
    const Eigen::Index row = first + column;
    loss += examples.weights[row] * (totals[column] - logits(examples.labels[row], column));
  }
  return loss;
}

/// The cross-entropy of a model and its derivatives at one point. Only two numbers are kept for each class
/// and example; all else lasts for one batch.
class Entropy {
 public:
  struct Derivatives {
    Matrix gradient;
    Matrix hessian_parts;
  };

  Entropy(const LinearModel& model, const Examples& examples)
      : model_(&model),
        examples_(&examples),
        batches_(batches_of(examples.size(), examples.class_count)),
        states_(batches_.size()) {}

  /// The loss at a trial point, which is `length` steps from the present one. At first that is the origin.
  double try_step(const Matrix& step, float length) {
    return summed<double>([&](ExampleBatch batch, State& state) {
      state.trial = model_->logits(step, batch);
      if (state.logits.size() > 0) state.trial = state.logits + length * state.trial;
      state.totals = log_sum_exp(state.trial);
      return summed_entropy(state.trial, state.totals, *examples_, batch.first);
    });
  }

  /// Makes the last trial point the present one.
  Derivatives move_there() {
    return summed<Derivatives>([&](ExampleBatch batch, State& state) {
      state.logits = state.trial;
      Matrix& shares = state.trial;
      make_shares(shares, state.totals);
      const auto weights = examples_->weights.segment(batch.first, batch.count);
      Matrix errors = shares * weights.asDiagonal();
      const Matrix curvature = errors.array() * (1 - shares.array());
      for (Eigen::Index column = 0; column < batch.count; ++column)
        errors(examples_->labels[batch.first + column], column) -= weights[column];
      return Derivatives{model_->pull_back(errors, batch), model_->hessian_parts(curvature, batch)};
    });
  }

  /// The Hessian × `direction`. It holds from `move_there` until the next trial.
  Matrix bend(const Matrix& direction) {
    return summed<Matrix>([&](ExampleBatch batch, const State& state) {
      const Matrix& shares = state.trial;
      const auto weights = examples_->weights.segment(batch.first, batch.count);
      Matrix change = model_->logits(direction, batch);
      RowVector mean = RowVector::Zero(change.cols());
      for (int label = 0; label < change.rows(); ++label)
        mean += shares.row(label).cwiseProduct(change.row(label));
      for (int label = 0; label < change.rows(); ++label)
        change.row(label) = shares.row(label).cwiseProduct(weights).cwiseProduct(change.row(label) - mean);
      return model_->pull_back(change, batch);
    });
  }

 private:
  struct State {
    Matrix logits;
    Matrix trial;  ///< The trial point's logits, or the present point's probabilities.
    RowVector totals;
  };

  static void add(auto& sum, const auto& term) { sum += term; }
  static void add(Derivatives& sum, const Derivatives& term) {
    sum.gradient += term.gradient;
    sum.hessian_parts += term.hessian_parts;
  }

  /// The number of partial sums is fixed, so that the number of threads cannot change the rounding.
  template <typename Sum>
  Sum summed(const auto& term) {
    constexpr std::size_t most_parts = 16;
    std::vector<Sum> parts(std::min(most_parts, batches_.size()));
    parallel_for(parts.size(), [&](int part) {
      parts[part] = term(batches_[part], states_[part]);
      for (std::size_t next = part + parts.size(); next < batches_.size(); next += parts.size())
        add(parts[part], term(batches_[next], states_[next]));
    });
    for (const Sum& part : std::span(parts).subspan(1)) add(parts.front(), part);
    return std::move(parts.front());
  }

  const LinearModel* model_;
  const Examples* examples_;
  std::vector<ExampleBatch> batches_;
  std::vector<State> states_;
};

}  // namespace

void each_batch(Eigen::Index examples, Eigen::Index classes, const std::function<void(ExampleBatch)>& task) {
  const std::vector<ExampleBatch> batches = batches_of(examples, classes);
  parallel_for(batches.size(), [&](int number) { task(batches[number]); });
}

Matrix all_logits(const LinearModel& model, const Matrix& parameters, const Examples& examples) {
  Matrix logits(examples.class_count, examples.size());
  each_batch(logits.cols(), logits.rows(), [&](ExampleBatch batch) {
    logits.middleCols(batch.first, batch.count) = model.logits(parameters, batch);
  });
  return logits;
}

Matrix penalty_gradient(const Matrix& parameters, float ridge) {
  Matrix gradient = parameters * ridge;
  gradient.col(0) = parameters.col(0) * bias_ridge;
  return gradient;
}

RowVector log_sum_exp(const MatrixView& logits) {
  RowVector peaks = logits.row(0);
  for (const auto row : logits.rowwise()) peaks = peaks.cwiseMax(row);
  RowVector sums = RowVector::Zero(logits.cols());
  for (const auto row : logits.rowwise()) sums.array() += (row - peaks).array().max(least_logit).exp();
  return peaks.array() + sums.array().log();
}

Matrix softmax(Matrix logits) {
  make_shares(logits, log_sum_exp(logits));
  return logits;
}

double cross_entropy(const Matrix& logits, const Examples& examples) {
  return summed_entropy(logits, log_sum_exp(logits), examples, 0);
}

// Row by row, as the logits lie in memory.
std::vector<int> winners(const MatrixView& logits) {
  std::vector<int> best(logits.cols());
  RowVector peaks = logits.row(0);
  for (int label = 1; label < logits.rows(); ++label) {
    for (Eigen::Index example = 0; example < logits.cols(); ++example) {
      if (logits(label, example) > peaks[example]) {
        peaks[example] = logits(label, example);
        best[example] = label;
      }
    }
  }
  return best;
}

Matrix fit_softmax(const LinearModel& model, const Examples& examples, float ridge, Matrix start) {
  Matrix parameters = std::move(start);
  if (examples.size() == 0) return parameters;
  Entropy entropy(model, examples);
  const auto penalty = [&](const Matrix& at) { return dot(at, penalty_gradient(at, ridge)) / 2; };
  const auto hessian = [&](const Matrix& direction) -> Matrix {
    return entropy.bend(direction) + penalty_gradient(direction, ridge);
  };
  double loss = entropy.try_step(parameters, 1) + penalty(parameters);
  for (int iteration = 0; iteration < newton_steps; ++iteration) {
    auto [gradient, hessian_parts] = entropy.move_there();
    gradient += penalty_gradient(parameters, ridge);
    const Matrix step = newton_step(hessian, model.preconditioner(hessian_parts, ridge), gradient);
    const double slope = dot(gradient, step);
    if (-slope < 2 * tolerance * loss) break;

    for (int halvings = 0;; ++halvings) {
      if (halvings > 13) return parameters;
      const float length = 1.0F / static_cast<float>(1 << halvings);
      const double next = entropy.try_step(step, length) + penalty(parameters + length * step);
      if (next > loss + 0.1 * length * slope) continue;
      parameters += length * step;
      loss = next;
      break;
    }
  }
  return parameters;
}

}  // namespace fieldmark
