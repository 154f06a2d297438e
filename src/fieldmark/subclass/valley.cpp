#include "fieldmark/subclass/valley.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "fieldmark/subclass/algebra.hpp"
#include "fieldmark/subclass/rows.hpp"

namespace fieldmark {
namespace {

constexpr int shortest_flank = 4;

// Consecutive spacings between sorted positions. Each is about exponential, with mean 1 / density.
struct Stretch {
  double count;
  double spacing;
  double centre;
};

Stretch stretch(std::span<const float> sorted, int first, int last) {
  const double low = sorted[first];
  const double high = sorted[last];
  return {static_cast<double>(last - first), (high - low) / (last - first), (low + high) / 2};
}

// Stretches of doubling length that start at `edge` and run up (+1) or down (-1), the last to the end.
std::vector<Stretch> flanks(std::span<const float> sorted, int edge, int direction) {
  const int room = direction > 0 ? static_cast<int>(sorted.size()) - 1 - edge : edge;
  std::vector<Stretch> found;
  for (int length = shortest_flank; room >= shortest_flank && length < 2 * room; length *= 2) {
    const int end = edge + direction * std::min(length, room);
    found.push_back(stretch(sorted, std::min(edge, end), std::max(edge, end)));
  }
  return found;
}

// Satterthwaite's: how many spacings a weighted mean of the two flanks is worth.
double effective_count(const Stretch& low, const Stretch& high, double high_weight) {
  return 1 / (std::pow(1 - high_weight, 2) / low.count + std::pow(high_weight, 2) / high.count);
}

// The spacings' ratio has an F distribution; this is Chernoff's bound on its tail.
Valley compare(const Stretch& low, const Stretch& middle, const Stretch& high, double allowance) {
  if (middle.spacing <= 0) return {};
  constexpr double least_share = 1e-6;  // Tied positions have no spacing at all.
  const double along = (middle.centre - low.centre) / (high.centre - low.centre);
  const double from_low = std::max((1 - along) * low.spacing / middle.spacing, least_share);
  const double from_high = std::max(along * high.spacing / middle.spacing, least_share);
  const double depth = (from_low + from_high) / allowance;
  if (depth >= 1) return {};
  // A flank that is short by chance must not seem to count for more than it would among even spacings.
  const double count = std::min(effective_count(low, high, from_high / (from_low + from_high)),
                                effective_count(low, high, along));
  const double total = middle.count + count;
  return {total * std::log((middle.count / depth + count) / total) + middle.count * std::log(depth), depth};
}

Valley valley_between(std::span<const float> sorted, int first, int last, double allowance) {
  Valley best;
  const std::vector<Stretch> highs = flanks(sorted, last, 1);
  for (const Stretch& low : flanks(sorted, first, -1)) {
    for (const Stretch& high : highs) {
      const Valley valley = compare(low, stretch(sorted, first, last), high, allowance);
      if (valley.surprise > best.surprise) best = valley;
    }
  }
  return best;
}

// Whitens the variation within the sides, the less so the fewer rows there are to learn it from.
Matrix evened_out(const MatrixView& points, const std::vector<Rows>& members) {
  Matrix scatter = Matrix::Zero(points.cols(), points.cols());
  for (const Rows& rows : members) {
    const Matrix residuals = centred(take_rows(points, rows));
    scatter += column_products(residuals, residuals);
  }
  const float ridge = scatter.trace() / static_cast<float>(std::max(points.rows() / 2, points.cols()));
  scatter.diagonal().array() += ridge + 1e-6F * points.squaredNorm();
  return product(points, whitening_matrix(scatter));
}

}  // namespace

Valley find_valley(std::vector<float> positions, int below, double allowance) {
  std::ranges::sort(positions);
  Valley best;
  for (int down = 1; down <= below; down *= 2) {
    for (int up = 1; below + up <= std::ssize(positions); up *= 2) {
      const Valley valley = valley_between(positions, below - down, below + up - 1, allowance);
      if (valley.surprise > best.surprise) best = valley;
    }
  }
  return best;
}

std::vector<float> positions_between(const MatrixView& scores, const Sides& sides) {
  const std::vector<Rows> members = rows_by_group(sides, 2);
  const Matrix points = evened_out(scores, members);
  const std::array means{mean_of(points, members[0]), mean_of(points, members[1])};
  std::vector<float> positions;
  for (int row = 0; row < points.rows(); ++row) {
    const int side = sides[row];
    std::array ends = means;
    ends[side] -= (points.row(row) - means[side]) / static_cast<float>(members[side].size() - 1);
    positions.push_back((points.row(row) - (ends[0] + ends[1]) / 2).dot((ends[1] - ends[0]).normalized()));
  }
  return positions;
}

Sides divide_line(std::span<const float> positions) {
  const Rows order = ascending_order(positions);
  const int size = static_cast<int>(order.size());
  const double mean = std::accumulate(positions.begin(), positions.end(), 0.0) / size;
  double sum = 0;
  double best_gain = -1;
  int best_count = 0;
  for (int count = 1; count <= size - smallest_side(size); ++count) {
    sum += positions[order[count - 1]] - mean;
    const double gain = sum * sum / count / (size - count);
    if (count < smallest_side(size) || gain <= best_gain) continue;
    best_gain = gain;
    best_count = count;
  }
  Sides sides(size, 1);
  for (const int row : std::span(order).first(best_count)) sides[row] = 0;
  return sides;
}

}  // namespace fieldmark
