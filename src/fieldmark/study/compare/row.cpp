#include "fieldmark/study/compare/row.hpp"

#include <limits>

#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {

void ComparedRow::judge(const Matrix& logits, float scale) {
  const Matrix probabilities = softmax(logits);
  for (int image = 0; image < logits.cols(); ++image) {
    Vector scores = logits.col(image);
    int first = 0;
    int second = 0;
    const float best = scores.maxCoeff(&first);
    scores[first] = std::numeric_limits<float>::lowest();
    score_leads += (best - scores.maxCoeff(&second)) / scale;
    probability_leads += probabilities(first, image) - probabilities(second, image);
    predicted.push_back(first);
  }
}

}  // namespace fieldmark
