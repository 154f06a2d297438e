#include "fieldmark/marks/examples.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "fieldmark/base/random.hpp"

namespace fieldmark {

Examples::Examples(std::vector<int> labels, std::vector<int> individuals, int class_count)
    : labels(std::move(labels)),
      individuals(std::move(individuals)),
      class_count(class_count),
      class_sizes(class_count),
      copies(size()),
      weights(size()) {
  const auto key = [&](int row) { return std::pair(this->labels[row], this->individuals[row]); };
  std::map<std::pair<int, int>, int> counts;
  for (int row = 0; row < size(); ++row) {
    if (counts[key(row)]++ == 0) ++class_sizes[this->labels[row]];
  }
  const auto present = std::ranges::count_if(class_sizes, [](int size) { return size > 0; });
  const float per_class = static_cast<float>(counts.size()) / static_cast<float>(present);
  for (int row = 0; row < size(); ++row) {
    copies[row] = static_cast<float>(counts[key(row)]);
    weights[row] = per_class / static_cast<float>(class_sizes[this->labels[row]]) / copies[row];
  }
}

Examples Examples::subset(std::span<const int> rows) const {
  return {take(labels, rows), take(individuals, rows), class_count};
}

Matrix Examples::class_means(const MatrixView& values) const {
  Matrix means = Matrix::Zero(class_count, values.cols());
  for (int row = 0; row < size(); ++row) {
    means.row(labels[row]) += values.row(row) / (copies[row] * static_cast<float>(class_sizes[labels[row]]));
  }
  return means;
}

std::vector<int> deal_folds(const Examples& examples, int count, std::uint64_t seed) {
  Rows order = all_rows(examples.size());
  Random(seed).shuffle(order);
  std::ranges::stable_sort(order, {}, [&](int row) { return examples.labels[row]; });
  std::unordered_map<int, int> fold_of_individual;
  std::vector<int> folds(order.size());
  for (const int row : order) {
    const int next = static_cast<int>(fold_of_individual.size()) % count;
    folds[row] = fold_of_individual.try_emplace(examples.individuals[row], next).first->second;
  }
  return folds;
}

}  // namespace fieldmark
