#include "fieldmark/subclass/cut.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "fieldmark/subclass/graph.hpp"
#include "fieldmark/subclass/rows.hpp"

namespace fieldmark {
namespace {

constexpr int fewest_neighbours = 4;
constexpr int polishing_passes = 4;

// Added to every crossing, so that a clean gap has a logarithm, and the more even of two clean gaps wins.
constexpr double spare_crossing = 0.25;

// Neighbours share three quarters of their neighbourhoods on a line, and 0.59 in a plane. What is thinner
// than a wide plane may be a thread.
constexpr float thread_overlap = 0.63F;

// A cut whose rows change sides one at a time. All start on side 0.
class MovingCut {
 public:
  explicit MovingCut(const Graph& graph)
      : graph_(&graph), sides_(graph.size()), total_volume_(graph.degrees().cast<double>().sum()) {}

  void move(int row) {
    for (const Edge& edge : graph_->edges(row))
      crossing_ += sides_[edge.to] == sides_[row] ? edge.weight : -edge.weight;
    const int change = 1 - 2 * sides_[row];
    sides_[row] += change;
    size_ += change;
    volume_ += static_cast<float>(change) * graph_->degrees()[row];
  }

  [[nodiscard]] const Sides& sides() const { return sides_; }
  [[nodiscard]] double crossing() const { return crossing_; }
  [[nodiscard]] double leak() const {
    if (std::min(size_, graph_->size() - size_) < smallest_side(graph_->size()))
      return std::numeric_limits<double>::infinity();
    return crossing_ * (1 / volume_ + 1 / (total_volume_ - volume_));
  }

 private:
  const Graph* graph_;
  Sides sides_;
  double total_volume_;
  int size_ = 0;
  double volume_ = 0;
  double crossing_ = spare_crossing;
};

struct Sweep {
  Rows order;
  std::vector<double> crossings;
  int best_size = 0;
  double best_leak = std::numeric_limits<double>::infinity();
};

Sweep sweep(const Graph& graph, std::span<const float> mode) {
  Sweep result{.order = ascending_order(mode)};
  MovingCut cut(graph);
  for (const int row : result.order) {
    cut.move(row);
    result.crossings.push_back(cut.crossing());
    if (cut.leak() >= result.best_leak) continue;
    result.best_leak = cut.leak();
    result.best_size = static_cast<int>(result.crossings.size());
  }
  return result;
}

void polish(MovingCut& cut) {
  for (int pass = 0; pass < polishing_passes; ++pass) {
    for (int row = 0; row < std::ssize(cut.sides()); ++row) {
      const double before = cut.leak();
      cut.move(row);
      if (cut.leak() >= before) cut.move(row);
    }
  }
}

}  // namespace

int neighbour_count(Eigen::Index size) {
  return std::max(fewest_neighbours, static_cast<int>(std::bit_width(static_cast<std::size_t>(size))) - 1);
}

int smallest_side(Eigen::Index size) { return neighbour_count(size) + 1; }

Cut best_cut(const MatrixView& points) {
  const Graph graph(points, neighbour_count(points.rows()));
  const Matrix modes = slow_modes(graph);
  Sweep best;
  for (const auto& mode : modes.rowwise()) {
    Sweep next = sweep(graph, std::span(mode.data(), mode.size()));
    if (next.best_leak < best.best_leak) best = std::move(next);
  }
  MovingCut cut(graph);
  for (const int row : std::span(best.order).first(best.best_size)) cut.move(row);
  polish(cut);
  return {cut.sides(), cut.leak(), cut.crossing(), median(best.crossings)};
}

// Along a thread with k neighbours each, a weight of about k² / 6 crosses every place. A gap that hides g of
// them leaves (k - g)² / 6, and has a chance of one in 2 to the g at each place.
Thread judge_as_thread(const MatrixView& points, const Sides& sides) {
  const std::vector<Rows> members = rows_by_group(sides, 2);
  const auto larger = static_cast<int>(std::max(members[0].size(), members[1].size()));
  // With twice the usual neighbours, the rest of a thread holds together and its slowest mode runs along it.
  const int neighbours = std::min(2 * smallest_side(points.rows()), larger - 1);
  const Graph graph(points, neighbours);
  if (graph.degrees().mean() < thread_overlap * 2 * static_cast<float>(neighbours)) return {};
  const RowVector mode = slow_modes(graph).row(0);
  const double usual = median(sweep(graph, std::span(mode.data(), mode.size())).crossings);
  MovingCut cut(graph);
  for (const int row : members[1]) cut.move(row);
  const double hidden = std::sqrt(6 * usual) - std::sqrt(6 * cut.crossing());
  return {true, std::min(1.0, static_cast<double>(points.rows()) * std::exp2(-hidden))};
}

}  // namespace fieldmark
