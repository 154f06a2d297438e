#include "fieldmark/subclass/graph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fieldmark/subclass/neighbours.hpp"
#include "fieldmark/subclass/projection.hpp"

namespace fieldmark {
namespace {

// The modes come from Chebyshev-filtered subspace iteration (Zhou and Saad). Unlike Lanczos from one vector,
// it copes with the repeated eigenvalue of a graph in several pieces.
constexpr int block_width = 8;
constexpr int mode_count = 6;
constexpr int filter_rounds = 4;
constexpr int longest_filter = 40;
constexpr float greatest_gain = 100;  // More would drown the later modes in the rounding error of the first.

using Block = Eigen::Matrix<float, Eigen::Dynamic, block_width, Eigen::RowMajor>;

Block walk(const Graph& graph, const Block& values) {
  Block means(values.rows(), block_width);
  for (int row = 0; row < graph.size(); ++row) {
    Eigen::Matrix<float, 1, block_width> sum = Eigen::Matrix<float, 1, block_width>::Zero();
    for (const Edge& edge : graph.edges(row)) sum += edge.weight * values.row(edge.to);
    means.row(row) = sum / graph.degrees()[row];
  }
  return means;
}

// Amplifies the modes whose eigenvalues exceed `threshold`.
Block filtered(const Graph& graph, Block previous, float threshold) {
  const float radius = (threshold + 1) / 2;
  const float centre = (threshold - 1) / 2;
  const float steps = std::acosh(greatest_gain) / std::acosh((1 - centre) / radius);
  Block current = (walk(graph, previous) - centre * previous) / radius;
  for (int step = 1; step < std::min(static_cast<int>(steps), longest_filter); ++step) {
    previous = (walk(graph, current) - centre * current) * (2 / radius) - previous;
    previous.swap(current);
  }
  return current;
}

// The best estimates of modes within the span of `block`. The walk is symmetric once rows are weighted.
Axes best_modes(const Graph& graph, Block block) {
  const Vector& degrees = graph.degrees();
  block.rowwise() -= (degrees.transpose().lazyProduct(block) / degrees.sum()).eval();
  const Vector weights = degrees.cwiseSqrt();
  const Matrix basis =
      weights.cwiseInverse().asDiagonal() * orthonormal_columns(weights.asDiagonal() * block);
  const Axes axes = eigen_axes(column_products(degrees.asDiagonal() * basis, walk(graph, basis)));
  return {product(basis, axes.directions), axes.values};
}

// Each row counts among its own neighbours, so no edge weighs nothing.
std::vector<float> edge_weights(const Neighbours& neighbours, int size) {
  std::vector<float> weights;
  Rows last_seen_from(size, -1);
  for (int row = 0; row < size; ++row) {
    last_seen_from[row] = row;
    for (const Neighbour& neighbour : neighbours.of(row)) last_seen_from[neighbour.row] = row;
    const auto is_shared = [&](const Neighbour& second) { return last_seen_from[second.row] == row; };
    for (const Neighbour& neighbour : neighbours.of(row)) {
      const auto shared = 1 + std::ranges::count_if(neighbours.of(neighbour.row), is_shared);
      weights.push_back(static_cast<float>(shared) / static_cast<float>(neighbours.count() + 1));
    }
  }
  return weights;
}

}  // namespace

Graph::Graph(const MatrixView& points, int neighbour_count)
    : starts_(points.rows() + 1), degrees_(Vector::Zero(points.rows())) {
  const Neighbours neighbours(points, neighbour_count);
  const std::vector<float> weights = edge_weights(neighbours, size());
  const auto each_end = [&](const auto& visit) {
    auto weight = weights.begin();
    for (int row = 0; row < size(); ++row) {
      for (const Neighbour& neighbour : neighbours.of(row)) {
        visit(row, Edge{neighbour.row, *weight});
        visit(neighbour.row, Edge{row, *weight++});
      }
    }
  };
  each_end([&](int row, Edge edge) {
    ++starts_[row];
    degrees_[row] += edge.weight;
  });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  edges_.resize(starts_.back());
  each_end([&](int row, Edge edge) { edges_[--starts_[row]] = edge; });
}

Matrix slow_modes(const Graph& graph) {
  Random random(0);
  Axes modes{normal_draws(graph.size(), block_width, random), Vector::Zero(block_width)};
  for (int round = 0; round < filter_rounds; ++round) {
    const float threshold = std::clamp(modes.values[block_width - 1], -0.5F, 0.999F);
    modes = best_modes(graph, filtered(graph, modes.directions, threshold));
  }
  return modes.directions.leftCols(mode_count).transpose();
}

}  // namespace fieldmark
