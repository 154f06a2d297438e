#include "fieldmark/marks/classifier.hpp"

#include <algorithm>

#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {
namespace {

/// Each class's marks as one direction.
struct Hyperplanes {
  Hyperplanes(const Classifier& classifier, Eigen::Index width)
      : directions(Matrix::Zero(std::ssize(classifier), width)), biases(classifier.size()) {
    for (int label = 0; label < directions.rows(); ++label) {
      biases[label] = classifier[label].bias;
      for (const Mark& mark : classifier[label].marks) directions.row(label) += mark.weight * mark.vector;
    }
  }

  [[nodiscard]] Matrix scores(const MatrixView& images) const {
    return row_products(directions, images).colwise() + biases;
  }

  Matrix directions;
  Vector biases;
};

}  // namespace

// A phrase that both classes have counts once, whichever way each of them words it, and so does one
// that has a mark for each template.
std::vector<Reason> reasons_for(const Prediction& prediction, const Classifier& classifier,
                                const RowVector& image) {
  std::vector<Reason> reasons;

  const auto add = [&](const Mark& mark, float sign) {
    const auto place = std::ranges::find(reasons, mark.text, &Reason::text) - reasons.begin();
    if (place == std::ssize(reasons)) reasons.push_back({.text = mark.text});
    Reason& reason = reasons[place];
    reason.contribution += sign * mark.weight * (mark.vector.dot(image) - mark.average);
  };
  for (const Mark& mark : classifier[prediction.label].marks) add(mark, 1);
  for (Reason& reason : reasons) reason.present = reason.contribution > 0;
  const std::size_t own = reasons.size();
  for (const Mark& mark : classifier[prediction.runner_up].marks) add(mark, -1);
  for (Reason& reason : std::span(reasons).subspan(own)) reason.present = reason.contribution < 0;
  std::ranges::stable_sort(reasons, std::greater(), &Reason::contribution);
  return reasons;
}

Matrix class_scores(const Classifier& classifier, const MatrixView& images) {
  return Hyperplanes(classifier, images.cols()).scores(images);
}

std::vector<Prediction> predict(const Classifier& classifier, const MatrixView& images) {
  const Hyperplanes hyperplanes(classifier, images.cols());
  std::vector<Prediction> predictions(images.rows());
  each_batch(images.rows(), std::ssize(classifier), [&](ExampleBatch batch) {
    const Matrix scores = hyperplanes.scores(images.middleRows(batch.first, batch.count));
    const Matrix probabilities = softmax(scores);
    for (int column = 0; column < batch.count; ++column) {
      Prediction& prediction = predictions[batch.first + column];
      Vector own = scores.col(column);
      const float best = own.maxCoeff(&prediction.label);
      own[prediction.label] = std::numeric_limits<float>::lowest();
      prediction.lead = best - own.maxCoeff(&prediction.runner_up);
      prediction.probability = probabilities(prediction.label, column);
      prediction.runner_up_probability = probabilities(prediction.runner_up, column);
    }
  });
  return predictions;
}

}  // namespace fieldmark
