#include "fieldmark/marks/found.hpp"

#include <utility>

#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {

void FoundMarks::record(Generation::Stage stage, int phrases, const Matrix& logits, const Examples& examples,
                        std::vector<std::vector<std::string>> marks) {
  const double total = examples.weights.sum();
  double accuracy = 0;
  const std::vector<int> predicted = winners(logits);
  for (int row = 0; row < examples.size(); ++row) {
    if (predicted[row] == examples.labels[row]) accuracy += examples.weights[row] / total;
  }
  history.push_back({stage, static_cast<int>(history.size()), phrases,
                     cross_entropy(logits, examples) / total, accuracy, std::move(marks)});
}

}  // namespace fieldmark
