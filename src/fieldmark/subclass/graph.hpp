#pragma once

#include <span>
#include <vector>

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

struct Edge {
  int to = 0;
  float weight = 0;
};

/// An edge from each row to each of its nearest rows, listed at both ends: mutual neighbours share two. An
/// edge weighs the share of neighbours that its ends have in common, so a stray link counts for little.
class Graph {
 public:
  Graph(const MatrixView& points, int neighbour_count);

  [[nodiscard]] int size() const { return static_cast<int>(starts_.size()) - 1; }
  [[nodiscard]] std::span<const Edge> edges(int row) const {
    return std::span(edges_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }

  /// The weight of each row's edges.
  [[nodiscard]] const Vector& degrees() const { return degrees_; }

 private:
  std::vector<int> starts_;
  std::vector<Edge> edges_;
  Vector degrees_;
};

/// The slowest modes of a random walk on the graph, one per row: approximately its leading eigenvectors,
/// less the constant one. A group that few edges leave lies at one end of a mode.
Matrix slow_modes(const Graph& graph);

}  // namespace fieldmark
