#include "fieldmark/subclass/gaussians.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "fieldmark/subclass/algebra.hpp"
#include "fieldmark/subclass/rows.hpp"

namespace fieldmark {
namespace {

constexpr std::size_t most_components = 8;
constexpr int most_steps = 40;
// In log likelihood a row. The number of components shows long before the memberships settle.
constexpr double rough_gain = 2e-3;
constexpr double fine_gain = 1e-4;
constexpr int patience = 2;  // Components added without a better BIC.
constexpr int ridge_points = 41;

/// Log weight plus log density, less a constant: a row per point and a column per component.
Matrix log_densities(const std::vector<Gaussian>& mixture, const MatrixView& points) {
  Matrix logs(points.rows(), std::ssize(mixture));
  for (int index = 0; index < std::ssize(mixture); ++index) {
    const Gaussian& part = mixture[index];
    const Matrix whitening = whitening_matrix(part.covariance);
    const float scale = std::log(part.weight) + whitening.diagonal().array().log().sum();
    logs.col(index) =
        scale - product(points.rowwise() - part.mean, whitening).rowwise().squaredNorm().array() / 2;
  }
  return logs;
}

/// Turns each row of logarithms into shares, and gives the logarithm of its sum.
Vector normalise(Matrix& logs) {
  const Vector peaks = logs.rowwise().maxCoeff();
  logs.colwise() -= peaks;
  logs = logs.array().max(-30).exp();  // Smaller shares would end as slow, subnormal numbers.
  const Vector sums = logs.rowwise().sum();
  logs.array().colwise() /= sums.array();
  return peaks.array() + sums.array().log();
}

/// As many made-up rows as there are dimensions, spread by `prior`, keep a small component from collapsing.
Gaussian weighted_gaussian(const MatrixView& points, const Vector& shares, float prior) {
  const float count = shares.sum();
  const auto made_up = static_cast<float>(points.cols());
  const RowVector mean = product(shares.transpose(), points) / count;
  const Matrix offsets = points.rowwise() - mean;
  Matrix scatter = column_products(offsets, offsets.array().colwise() * shares.array());
  scatter.diagonal().array() += made_up * prior + 1e-5F * scatter.trace();
  return {count / static_cast<float>(points.rows()), mean, scatter / (count + made_up)};
}

/// Expectation-maximisation. Gives the log likelihood.
double refine(std::vector<Gaussian>& mixture, const MatrixView& points, float prior, double least_gain) {
  double likelihood = -std::numeric_limits<double>::infinity();
  for (int step = 0;; ++step) {
    Matrix shares = log_densities(mixture, points);
    const double before = std::exchange(likelihood, normalise(shares).cast<double>().sum());
    if (step == most_steps || likelihood - before < least_gain * static_cast<double>(points.rows()))
      return likelihood;
    for (int index = 0; index < std::ssize(mixture); ++index)
      mixture[index] = weighted_gaussian(points, shares.col(index), prior);
  }
}

/// Cuts the component that holds the most variance across its longest axis.
void add_component(std::vector<Gaussian>& mixture, const MatrixView& points, float prior) {
  const auto widest = std::ranges::max_element(
      mixture, {}, [](const Gaussian& part) { return part.weight * eigen_axes(part.covariance).values[0]; });
  const Vector shares = responsibilities(mixture, points).col(widest - mixture.begin());
  const Matrix axis = eigen_axes(widest->covariance).directions.leftCols(1);
  const Vector positions = product(points.rowwise() - widest->mean, axis);
  // Neither side may be left with no weight at all.
  const Vector above = shares.array() * (positions.array() > 0).cast<float>().max(1e-4F).min(1 - 1e-4F);
  *widest = weighted_gaussian(points, above, prior);
  mixture.push_back(weighted_gaussian(points, shares - above, prior));
}

Matrix precision_of(const Gaussian& part) {
  const Matrix whitening = whitening_matrix(part.covariance);
  return row_products(whitening, whitening);
}

}  // namespace

std::vector<Gaussian> fit_gaussians(const MatrixView& points) {
  const auto count = static_cast<double>(points.rows());
  const auto dimensions = static_cast<double>(points.cols());
  const double penalty = (1 + dimensions + dimensions * (dimensions + 1) / 2) * std::log(count) / 2;
  const RowVector variances = centred(points).colwise().squaredNorm() / static_cast<float>(count);
  const float prior = variances.minCoeff();
  std::vector<Gaussian> mixture{weighted_gaussian(points, Vector::Ones(points.rows()), prior)};
  std::vector<Gaussian> best = mixture;
  double best_score = -std::numeric_limits<double>::infinity();
  while (true) {
    const double score =
        refine(mixture, points, prior, rough_gain) - penalty * static_cast<double>(mixture.size());
    if (score > best_score) {
      best = mixture;
      best_score = score;
    }
    if (mixture.size() == std::min(most_components, best.size() + patience)) break;
    add_component(mixture, points, prior);
  }
  refine(best, points, prior, fine_gain);
  return best;
}

Matrix responsibilities(const std::vector<Gaussian>& mixture, const MatrixView& points) {
  Matrix shares = log_densities(mixture, points);
  normalise(shares);
  return shares;
}

// Every peak and saddle of two Gaussians lies on one curve between their means (Ray and Lindsay's ridgeline).
double ridge_depth(const Gaussian& one, const Gaussian& other) {
  const Matrix first = precision_of(one);
  const Matrix second = precision_of(other);
  const Matrix pull = product(other.mean - one.mean, second);
  Matrix ridge(ridge_points, one.mean.size());
  for (int point = 0; point < ridge_points; ++point) {
    // Dense near both ends, where the curve moves fast if one component is much the wider.
    const float along = 1 / (1 + std::exp(8 - 16 * static_cast<float>(point) / (ridge_points - 1)));
    const Matrix blend = whitening_matrix((1 - along) * first + along * second);
    ridge.row(point) = one.mean + along * row_products(product(pull, blend), blend);
  }
  Matrix logs = log_densities({one, other}, ridge);
  const Vector heights = normalise(logs);
  float deepest = 0;
  for (int point = 0; point < ridge_points; ++point) {
    const float lower_peak =
        std::min(heights.head(point + 1).maxCoeff(), heights.tail(ridge_points - point).maxCoeff());
    deepest = std::min(deepest, heights[point] - lower_peak);
  }
  return std::exp(deepest);
}

}  // namespace fieldmark
