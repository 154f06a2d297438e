#include "fieldmark/subclass/duplicates.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <cmath>
#include <numbers>

#include "fieldmark/subclass/neighbours.hpp"
#include "fieldmark/subclass/rows.hpp"

namespace fieldmark {
namespace {

constexpr int largest_burst = 32;

// The usual spacing of distinct images is read at this neighbour, so that it survives a set in which every
// image has a few copies.
constexpr int spacing_rank = 5;

// Squared distances, as shares of the usual spacing.
constexpr float burst_width = 0.7F * 0.7F;
constexpr float nearly_exact = 0.05F * 0.05F;

// A burst of any width counts if the next row is ten times as far.
constexpr float remote = 10 * 10;

// An empty shell must have a chance below e to the minus this.
constexpr float least_surprise = 10;

// Among scattered points in m dimensions, m times each of these gaps is a unit exponential draw.
float gap_after(std::span<const Neighbour> list, int rank) {
  const float inner = list[rank - 1].squared_distance;
  return static_cast<float>(rank) * std::log(list[rank].squared_distance / inner) / 2;
}

// From the median gap, which a burst's edge does not move.
float local_dimension(std::span<const Neighbour> list) {
  std::vector<float> gaps;
  for (int rank = 1; rank < std::ssize(list); ++rank) {
    if (const float gap = gap_after(list, rank); std::isfinite(gap) && gap > 0) gaps.push_back(gap);
  }
  return gaps.empty() ? 1 : std::numbers::ln2_v<float> / median(gaps);
}

// A burst is tight and has an empty shell around it. A dense class has no such shell, so it is not chained.
int burst_size(std::span<const Neighbour> list, float dimension, float spacing) {
  for (int rank = static_cast<int>(list.size()) - 1; rank > 0; --rank) {
    const float widest = std::max(burst_width * spacing, list[rank].squared_distance / remote);
    if (list[rank - 1].squared_distance < widest && dimension * gap_after(list, rank) > least_surprise)
      return rank;
  }
  return 0;
}

void join_duplicates(const MatrixView& vectors, boost::disjoint_sets_with_storage<>& sets) {
  const Neighbours neighbours(vectors, largest_burst);
  std::vector<float> spacings;
  std::vector<float> dimensions;
  for (int row = 0; row < vectors.rows(); ++row) {
    spacings.push_back(neighbours.of(row)[std::min(spacing_rank, neighbours.count()) - 1].squared_distance);
    dimensions.push_back(local_dimension(neighbours.of(row)));
  }
  const float spacing = median(spacings);
  // In few dimensions, distinct rows come very close by chance.
  const float same = spacing * std::min(nearly_exact, std::exp(-2 * least_surprise / median(dimensions)));
  for (int row = 0; row < vectors.rows(); ++row) {
    const auto list = neighbours.of(row);
    const int burst = burst_size(list, dimensions[row], spacing);
    for (int rank = 0; rank < std::ssize(list); ++rank) {
      if (rank < burst || list[rank].squared_distance <= same) sets.union_set(row, list[rank].row);
    }
  }
}

std::vector<int> numbered(const std::vector<Rows>& groups, std::size_t row_count) {
  std::vector<int> numbers(row_count);
  for (int number = 0; number < std::ssize(groups); ++number) {
    for (const int row : groups[number]) numbers[row] = number;
  }
  return numbers;
}

}  // namespace

std::vector<int> find_individuals(const MatrixView& vectors, std::span<const int> given) {
  const Rows rows = all_rows(vectors.rows());
  if (!given.empty()) check_length(given.size(), rows.size(), "individuals");
  check_finite(vectors);
  boost::disjoint_sets_with_storage<> sets(rows.size());
  if (rows.size() > 1) join_duplicates(vectors, sets);
  for (const Rows& individual : rows_by_individual(rows, given)) {
    for (const int row : individual) sets.union_set(row, individual.front());
  }
  std::vector<int> roots;
  for (const int row : rows) roots.push_back(static_cast<int>(sets.find_set(row)));
  return numbered(rows_by_individual(rows, roots), rows.size());
}

}  // namespace fieldmark
