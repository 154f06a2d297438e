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

// All distances here are squared. These are shares of the usual spacing.
constexpr float burst_width = 0.7F * 0.7F;
constexpr float copy_distance = 0.6F * 0.6F;
constexpr float nearly_exact = 0.05F * 0.05F;

// These compare a row's neighbours with each other.
constexpr float thinnest_shell = 1.2F * 1.2F;
constexpr float well_apart = 2 * 2;
constexpr float remote = 10 * 10;

// What distinct rows would do with a chance below e to the minus this is put down to copying.
constexpr float least_surprise = 9;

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

// A burst has an empty shell around it, which a dense class lacks. It is also tight, unless the shell is
// vast.
int burst_size(std::span<const Neighbour> list, float dimension, float spacing) {
  for (int rank = static_cast<int>(list.size()) - 1; rank > 0; --rank) {
    const float widest = std::max(burst_width * spacing, list[rank].squared_distance / remote);
    const float inner = list[rank - 1].squared_distance;
    if (inner < widest && inner * thinnest_shell < list[rank].squared_distance &&
        dimension * gap_after(list, rank) > least_surprise + std::log(static_cast<float>(rank)))
      return rank;
  }
  return 0;
}

// A copy is much nearer than the usual spacing, and than the row's wider neighbourhood: in a dense class, all
// are near.
float copy_reach(std::span<const Neighbour> list, float spacing) {
  return std::clamp(list.back().squared_distance / well_apart, nearly_exact * spacing,
                    copy_distance * spacing);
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
  const float dimension = median(dimensions);
  // In few dimensions, distinct rows come very close by chance.
  const float by_chance = spacing * std::exp(-2 * least_surprise / dimension);
  for (int row = 0; row < vectors.rows(); ++row) {
    const auto list = neighbours.of(row);
    const int burst = burst_size(list, std::min(dimensions[row], dimension), spacing);
    const float reach = std::min(by_chance, copy_reach(list, spacing));
    for (int rank = 0; rank < std::ssize(list); ++rank) {
      if (rank < burst || list[rank].squared_distance <= reach) sets.union_set(row, list[rank].row);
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
