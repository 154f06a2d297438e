#pragma once

#include <map>
#include <set>
#include <vector>

#include "fieldmark/subclass/subclasses.hpp"
#include "support/matrices.hpp"

namespace fieldmark {

/// Labelled rows with known groups, built a group at a time.
struct Planted {
  explicit Planted(int dimensions, std::uint64_t seed = 1) : vectors(0, dimensions), random(seed) {}

  /// Appends `rows` as a new group of class `label`, and gives their row numbers.
  Rows add(int label, const Matrix& rows) {
    Rows added;
    const int group = truth.empty() ? 0 : truth.back() + 1;
    for (Eigen::Index row = 0; row < rows.rows(); ++row) {
      added.push_back(static_cast<int>(labels.size()));
      labels.push_back(label);
      truth.push_back(group);
    }
    vectors.conservativeResize(std::ssize(labels), Eigen::NoChange);
    vectors.bottomRows(rows.rows()) = rows;
    class_count = std::max(class_count, label + 1);
    return added;
  }

  /// Appends a unit Gaussian blob, moved along the given axes by the given amounts.
  Rows add_blob(int label, int size, const std::map<int, float>& shifts = {}) {
    Matrix rows = normal_matrix(size, vectors.cols(), random);
    for (const auto& [axis, shift] : shifts) rows.col(axis).array() += shift;
    return add(label, rows);
  }

  /// Appends copies of a row, each with this much noise in every dimension.
  Rows add_copies(int label, int original, int count, float noise) {
    Matrix rows = noise * normal_matrix(count, vectors.cols(), random);
    rows.rowwise() += vectors.row(original);
    return add(label, rows);
  }

  [[nodiscard]] Subclasses search(const std::vector<int>& individuals = {}) const {
    return find_subclasses(vectors, labels, class_count, individuals);
  }

  /// Whether the subclasses of a class are exactly its planted groups.
  [[nodiscard]] bool is_recovered(const Subclasses& found, int label) const {
    std::set<int> planted;
    std::set<std::pair<int, int>> pairs;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      if (labels[row] != label) continue;
      planted.insert(truth[row]);
      pairs.emplace(truth[row], found.rows[row].subclass);
    }
    return pairs.size() == planted.size() && found.classes[label].subclasses.size() == planted.size();
  }

  Matrix vectors;
  std::vector<int> labels;
  std::vector<int> truth;
  int class_count = 0;
  Random random;
};

}  // namespace fieldmark
