#include "fieldmark/subclass/neighbours.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/random.hpp"
#include "fieldmark/subclass/rows.hpp"

namespace fieldmark {
namespace {

constexpr int tree_count = 3;
constexpr int leaf_size = 512;

// A squared distance got from dot products keeps few digits when it is this far below the squared lengths.
constexpr float cancellation = 1e-3F;

// Most runs of this many candidates hold no new neighbour, which one vector instruction or two can tell.
constexpr int run_length = 8;

// The same pair comes up in several trees, at distances that may differ by rounding.
void offer(std::span<Neighbour> list, Neighbour candidate, bool may_be_known) {
  if (may_be_known && std::ranges::find(list, candidate.row, &Neighbour::row) != list.end()) return;
  auto place = list.end() - 1;
  for (; place != list.begin() && place[-1].squared_distance > candidate.squared_distance; --place)
    *place = place[-1];
  *place = candidate;
}

// Calls `visit` with each place whose distance is below `limit`, which `visit` may lower.
void each_below(const Vector& distances, const float& limit, const auto& visit) {
  for (Eigen::Index first = 0; first < distances.size(); first += run_length) {
    const Eigen::Index end = std::min(first + run_length, distances.size());
    if (end - first == run_length && distances.segment<run_length>(first).minCoeff() >= limit) continue;
    for (Eigen::Index place = first; place < end; ++place) {
      if (distances[place] < limit) visit(place);
    }
  }
}

// Halves the rows across the line between two of them, which tends to keep a cluster on one side.
std::array<Rows, 2> halves(const PointSource& points, const Rows& rows, Random random) {
  const Matrix ends =
      points.take(std::array{rows[random.below(rows.size())], rows[random.below(rows.size())]});
  const RowVector direction = ends.row(0) - ends.row(1);
  std::vector<float> positions(rows.size());
  each_block(rows, [&](std::span<const int> block, Eigen::Index first) {
    const Matrix taken = points.take(block);
    for (Eigen::Index row = 0; row < taken.rows(); ++row)
      positions[first + row] = taken.row(row).dot(direction);
  });
  const Rows order = take(rows, ascending_order(positions));
  const auto middle = order.begin() + std::ssize(order) / 2;
  return {Rows(order.begin(), middle), Rows(middle, order.end())};
}

}  // namespace

Neighbours::Neighbours(Eigen::Index rows, int count, Eigen::Index candidates)
    : count_(std::max(0, std::min(count, static_cast<int>(candidates) - 1))),
      lists_(rows * count_, {-1, std::numeric_limits<float>::infinity()}) {}

Neighbours::Neighbours(const MatrixView& points, int count)
    : Neighbours(PointSource::of(points), count, {}, "") {}

Neighbours::Neighbours(const PointSource& points, int count, const Progress& progress, std::string_view stage)
    : Neighbours(points.count, count, points.count) {
  const Rows rows = all_rows(points.count);
  if (points.count <= exact_limit) {
    search(points, rows, rows);
    return;
  }
  Tally tally(progress, stage, tree_count * rows.size());
  for (int tree = 0; tree < tree_count; ++tree) search_tree(points, rows, tree_count + tree, tally);
}

Neighbours::Neighbours(const MatrixView& points, int count, const Rows& candidates)
    : Neighbours(points.rows(), count, std::ssize(candidates)) {
  search(PointSource::of(points), all_rows(points.rows()), candidates);
}

void Neighbours::search_tree(const PointSource& points, const Rows& rows, std::uint64_t node, Tally& tally) {
  if (rows.size() <= leaf_size) {
    search(points, rows, rows);
    return tally.add(rows.size());
  }
  const auto parts = halves(points, rows, Random(0, node));
  parallel_for(2, [&](int side) { search_tree(points, parts[side], 2 * node + side, tally); });
}

void Neighbours::search(const PointSource& points, std::span<const int> rows, const Rows& candidates) {
  if (count_ == 0) return;
  Matrix members = points.take(candidates);
  const RowVector centre = mean_of(members, all_rows(candidates.size()));
  members.rowwise() -= centre;
  const Vector lengths = members.rowwise().squaredNorm();
  each_block(rows, [&](std::span<const int> block, Eigen::Index) {
    Matrix queries = points.take(block);
    queries.rowwise() -= centre;
    const Matrix dots = row_products(queries, members);
    Vector distances;
    for (Eigen::Index query = 0; query < queries.rows(); ++query) {
      const auto list = std::span(lists_).subspan(static_cast<std::size_t>(block[query]) * count_, count_);
      const float length = queries.row(query).squaredNorm();
      distances = (lengths - 2 * dots.row(query).transpose()).array() + length;
      const bool was_searched = list.front().row >= 0;
      each_below(distances, list.back().squared_distance, [&](Eigen::Index other) {
        if (candidates[other] == block[query]) return;
        const float distance = distances[other] < cancellation * length
                                   ? (queries.row(query) - members.row(other)).squaredNorm()
                                   : distances[other];
        if (distance < list.back().squared_distance) offer(list, {candidates[other], distance}, was_searched);
      });
    }
  });
}

}  // namespace fieldmark
