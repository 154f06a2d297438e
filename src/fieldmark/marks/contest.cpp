#include "fieldmark/marks/contest.hpp"

#include <algorithm>

#include "fieldmark/base/order.hpp"
#include "fieldmark/marks/small_system.hpp"
#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {
namespace {

/// left × right by rows, which beats a general product when `left` is a few numbers.
Matrix combine(const Matrix& left, const Matrix& right) {
  Matrix result = Matrix::Zero(left.rows(), right.cols());
  for (int row = 0; row < left.rows(); ++row) {
    for (int inner = 0; inner < left.cols(); ++inner) result.row(row) += left(row, inner) * right.row(inner);
  }
  return result;
}

/// For each column x of `columns`, xᵀ × matrix × x.
RowVector quadratic_forms(const Matrix& matrix, const Matrix& columns) {
  return combine(Matrix::Ones(1, columns.rows()), combine(matrix, columns).cwiseProduct(columns));
}

struct Sample {
  Rows rows;
  std::vector<float> stand_for;  ///< How many examples each row stands for.
};

/// The class's examples and the outsiders that come closest to it. Of the far ones, which matter only if a
/// change goes badly wrong, an even sample stands for the rest.
Sample close_examples(const RowVector& odds_against, const Examples& examples, int label) {
  const auto is_own = [&](int row) { return examples.labels[row] == label; };
  Sample sample;
  for (int row = 0; row < examples.size(); ++row) {
    if (is_own(row)) sample.rows.push_back(row);
  }
  Rows outsiders = ascending_order(std::span(odds_against.data(), odds_against.size()));
  std::erase_if(outsiders, is_own);
  const std::size_t quota = std::max<std::size_t>(250, 2 * sample.rows.size());
  const std::size_t near = std::min(quota, outsiders.size());
  sample.rows.insert(sample.rows.end(), outsiders.begin(), outsiders.begin() + near);
  sample.stand_for.assign(sample.rows.size(), 1);
  const std::size_t stride = std::max<std::size_t>(1, 2 * (outsiders.size() - near) / quota);
  for (std::size_t index = near + stride / 2; index < outsiders.size(); index += stride) {
    sample.rows.push_back(outsiders[index]);
    sample.stand_for.push_back(static_cast<float>(stride));
  }
  return sample;
}

// Subtracting a class's term from the total is exact enough for all but the winner, whose term is left out.
void find_opposition(const MatrixView& logits, Eigen::Ref<Matrix> opposition) {
  const std::vector<int> best = winners(logits);
  Matrix others = logits;
  for (int row = 0; row < logits.cols(); ++row)
    others(best[row], row) = std::numeric_limits<float>::lowest() / 2;
  const RowVector total = log_sum_exp(logits);
  const RowVector without_best = log_sum_exp(others);
  for (int label = 0; label < logits.rows(); ++label) {
    opposition.row(label) =
        total.array() + (1 - (logits.row(label) - total).array().max(least_logit).exp().min(0.5F)).log();
  }
  for (int row = 0; row < logits.cols(); ++row) opposition(best[row], row) = without_best[row];
}

}  // namespace

Standings::Standings(Matrix class_logits)
    : logits(std::move(class_logits)), opposition(logits.rows(), logits.cols()) {
  each_batch(logits.cols(), logits.rows(), [&](ExampleBatch batch) {
    find_opposition(logits.middleCols(batch.first, batch.count),
                    opposition.middleCols(batch.first, batch.count));
  });
}

void Fit::add(int phrase) {
  phrases.push_back(phrase);
  parameters.conservativeResizeLike(Vector::Zero(parameters.size() + 1));
}

void Fit::remove(int position) {
  phrases.erase(phrases.begin() + position);
  std::shift_left(parameters.begin() + position + 1, parameters.end(), 1);
  parameters.conservativeResize(parameters.size() - 1);
}

bool Fit::remove_negative() {
  int position = 0;
  if (phrases.empty() || parameters.tail(phrases.size()).minCoeff(&position) > 0) return false;
  remove(position);
  return true;
}

Matrix features_of(const MatrixView& scores, std::span<const int> phrases) {
  Matrix features(phrases.size() + 1, scores.cols());
  features.row(0).setOnes();
  for (int index = 0; index < std::ssize(phrases); ++index)
    features.row(index + 1) = scores.row(phrases[index]);
  return features;
}

Contest::Contest(const Matrix& scores, std::span<const int> phrases, const Standings& standings,
                 const Examples& examples, int label, float ridge)
    : ridge_(ridge) {
  const Sample sample =
      close_examples(standings.opposition.row(label) - standings.logits.row(label), examples, label);
  scores_ = scores(phrases, sample.rows);
  offsets_ = standings.opposition(label, sample.rows);
  weights_ = examples.weights(sample.rows)
                 .cwiseProduct(Eigen::Map<const RowVector>(sample.stand_for.data(), std::ssize(sample.rows)));
  copies_ = examples.copies(sample.rows);
  targets_.resize(std::ssize(sample.rows));
  for (int index = 0; index < targets_.size(); ++index) {
    targets_[index] = examples.labels[sample.rows[index]] == label ? 1 : 0;
  }
}

Contest::Derivatives Contest::derivatives(const RowVector& odds) const {
  const RowVector shares = (1 + (-odds.array()).max(least_logit).min(-least_logit).exp()).inverse();
  return {weights_.cwiseProduct(shares - targets_), weights_.array() * shares.array() * (1 - shares.array())};
}

double Contest::loss(const RowVector& odds) const {
  const RowVector against = odds.array() * (1 - 2 * targets_.array());
  return weights_.dot(
      (against.array().max(0.0F) + (1 + (-against.array().abs()).max(least_logit).exp()).log()).matrix());
}

RowVector Contest::odds(const Matrix& features, const Vector& parameters) const {
  return combine(parameters.transpose(), features) - offsets_;
}

Matrix Contest::inverse_hessian(const Matrix& features, const RowVector& curvature) const {
  return penalised_inverse(hessian_of(features, curvature), ridge_);
}

Vector Contest::minimise(const Matrix& features, Vector parameters) const {
  const auto pull = [&](const Vector& at) -> Vector {
    return penalty_gradient(at.transpose(), ridge_).transpose();
  };
  const auto objective = [&](const Vector& at) { return loss(odds(features, at)) + at.dot(pull(at)) / 2; };
  double current = objective(parameters);
  for (int iteration = 0; iteration < 30; ++iteration) {
    const auto [slope, curvature] = derivatives(odds(features, parameters));
    const Vector gradient = features.lazyProduct(slope.transpose()) + pull(parameters);
    Vector step = -inverse_hessian(features, curvature).lazyProduct(gradient);
    if (-step.dot(gradient) < 2e-3 * current) break;
    double next = objective(parameters + step);
    for (int halvings = 0; next > current && halvings < 20; ++halvings) {
      step /= 2;
      next = objective(parameters + step);
    }
    parameters += step;
    current = next;
  }
  return parameters;
}

/// Each individual's odds are moved to where one Newton step of a fit without it would put them.
double Contest::leave_one_out_loss(const Matrix& features, const Vector& parameters) const {
  const RowVector fitted = odds(features, parameters);
  const auto [slope, curvature] = derivatives(fitted);
  const RowVector reach =
      quadratic_forms(inverse_hessian(features, curvature), features).cwiseProduct(copies_);
  return loss(fitted.array() +
              reach.array() * slope.array() / (1 - reach.array() * curvature.array()).max(0.05F));
}

Fit Contest::fit(Fit start) const {
  Matrix features;
  do {
    features = features_of(scores_, start.phrases);
    start.parameters = minimise(features, start.parameters);
  } while (start.remove_negative());
  start.loss = leave_one_out_loss(features, start.parameters);
  return start;
}

Vector Contest::promises(const Fit& fitted) const {
  const Matrix features = features_of(scores_, fitted.phrases);
  const auto [slope, curvature] = derivatives(odds(features, fitted.parameters));
  const Matrix overlaps = row_products(features * curvature.asDiagonal(), scores_);
  const RowVector explained = quadratic_forms(inverse_hessian(features, curvature), overlaps);
  Vector promises(scores_.rows());
  for (int phrase = 0; phrase < scores_.rows(); ++phrase) {
    const float pull = std::max(-scores_.row(phrase).dot(slope), 0.0F);
    const float unexplained = scores_.row(phrase).cwiseAbs2().dot(curvature) - explained[phrase];
    promises[phrase] = pull * pull / (2 * (std::max(unexplained, 0.0F) + ridge_));
  }
  return promises;
}

}  // namespace fieldmark
