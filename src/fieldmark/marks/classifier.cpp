#include "fieldmark/marks/classifier.hpp"

#include <algorithm>

#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {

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
  Matrix directions = Matrix::Zero(std::ssize(classifier), images.cols());
  Vector biases(classifier.size());
  for (int label = 0; label < directions.rows(); ++label) {
    biases[label] = classifier[label].bias;
    for (const Mark& mark : classifier[label].marks) directions.row(label) += mark.weight * mark.vector;
  }
  return row_products(directions, images).colwise() + biases;
}

std::vector<Prediction> predict(const Classifier& classifier, const MatrixView& images) {
  const Matrix scores = class_scores(classifier, images);
  const Matrix probabilities = softmax(scores);
  std::vector<Prediction> predictions(images.rows());
  for (int row = 0; row < images.rows(); ++row) {
    Prediction& prediction = predictions[row];
    Vector own = scores.col(row);
    const float best = own.maxCoeff(&prediction.label);
    own[prediction.label] = std::numeric_limits<float>::lowest();
    prediction.lead = best - own.maxCoeff(&prediction.runner_up);
    prediction.probability = probabilities(prediction.label, row);
    prediction.runner_up_probability = probabilities(prediction.runner_up, row);
  }
  return predictions;
}

}  // namespace fieldmark
