#pragma once

#include <cmath>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "fieldmark/marks/bank.hpp"
#include "fieldmark/marks/examples.hpp"
#include "support/matrices.hpp"

namespace fieldmark {

/// A toy encoder with known truth. Each word has an axis of its own; a phrase is the sum of its words, and an
/// image is the sum of the words that it shows, noise, and an offset that keeps cosines as small as a real
/// encoder's.
class World {
 public:
  static constexpr int width = 192;

  RowVector words(const std::string& text) {
    RowVector sum = RowVector::Zero(width);
    std::istringstream stream(text);
    for (std::string word; stream >> word;) {
      if (word == "a" || word == "an" || word == "with" || word == "and" || word == "the" || word == "of")
        continue;
      sum[1 + axes_.try_emplace(word, axes_.size()).first->second % (width - 1)] += 1;
    }
    return sum;
  }

  RowVector image(const std::string& shown, float noise = 0.15F) {
    RowVector vector = words(shown) + noise * normal_matrix(1, width, random_);
    vector[0] = 12;
    return vector.normalized();
  }

  /// Adds `count` images to class `label`.
  void show(int label, int count, const std::string& shown) {
    for (int index = 0; index < count; ++index) {
      vectors.conservativeResize(vectors.rows() + 1, width);
      vectors.bottomRows(1) = image(shown);
      labels.push_back(label);
    }
  }

  Senses senses() {
    return {.phrases = [this](std::span<const std::string> phrases) {
      Matrix embedded(phrases.size(), width);
      for (std::size_t row = 0; row < phrases.size(); ++row)
        embedded.row(row) = words(phrases[row]).normalized();
      encoded += static_cast<int>(phrases.size());
      return embedded;
    }};
  }

  [[nodiscard]] int class_count() const { return *std::ranges::max_element(labels) + 1; }
  [[nodiscard]] Examples examples() const { return {labels, all_rows(labels.size()), class_count()}; }

  [[nodiscard]] Vocabulary vocabulary(const std::vector<Slot>& slots,
                                      const std::vector<Slot>& context = {}) const {
    return {{{.name = "a beast", .slots = slots}}, std::vector<int>(class_count()), context};
  }

  Matrix vectors;
  std::vector<int> labels;
  int encoded = 0;

 private:
  std::map<std::string, int> axes_;
  Random random_{7};
};

inline Slot slot_with(const std::string& name, const std::vector<std::string>& values) {
  return {.name = name, .values = values};
}

}  // namespace fieldmark
